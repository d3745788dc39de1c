"""The speed of sound in what a tank holds."""

from dataclasses import dataclass, replace

from numpy.polynomial.polynomial import polyval

from aeinspect.survey.errors import InputError
from aeinspect.survey.tank import Tank

TYPED_SPEED = "entered by the user"
LISTED_SPEED = "listed for"
USUAL_TEMPERATURE_C = 20.0


@dataclass(frozen=True)
class Product:
    """The speed in m/s is a polynomial in degrees above `reference_c`, lowest power first."""

    reference_c: float
    coefficients: tuple[float, ...]
    range_c: tuple[float, float]
    is_typical: bool = False


# Water follows Marczak's polynomial (1997). Fuels vary with their blend, and take kerosene's slope.
PRODUCTS = {
    "water": Product(0, (1402.385, 5.038813, -5.799136e-2, 3.287156e-4, -1.398845e-6, 2.787860e-9), (0, 95)),
    "kerosene": Product(25, (1315, -3.6), (-40, 100)),
    "gasoline": Product(20, (1200, -3.6), (-40, 60), is_typical=True),
    "diesel": Product(20, (1375, -3.6), (-40, 100), is_typical=True),
    "crude oil": Product(20, (1420, -3.6), (-30, 100), is_typical=True),
}
_OTHER_NAMES = {"petrol": "gasoline", "crude": "crude oil", "jet fuel": "kerosene"}


def _find_product(name: str) -> Product | None:
    plain = " ".join(name.casefold().split())
    return PRODUCTS.get(_OTHER_NAMES.get(plain, plain))


def product_speed(name: str, temperature_c: float | None) -> tuple[float, str]:
    """The speed in m/s, and its origin in words."""
    product = _find_product(name)
    if product is None:
        raise InputError(
            f'No speed of sound is listed for "{name}". Measure it, or choose one of {", ".join(PRODUCTS)}.'
        )
    degrees = USUAL_TEMPERATURE_C if temperature_c is None else temperature_c
    low, high = product.range_c
    if not low <= degrees <= high:
        raise InputError(
            f"The speed of sound in {name} is listed from {low:g} to {high:g} °C, not at {degrees:g} °C. "
            "Give the temperature in degrees Celsius, or measure the speed."
        )
    origin = f"{LISTED_SPEED} {name} at {'an assumed ' if temperature_c is None else ''}{degrees:g} °C"
    speed = round(float(polyval(degrees - product.reference_c, product.coefficients)), 1)
    return speed, origin + (" (a typical figure, not measured)" if product.is_typical else "")


def with_product_speed(tank: Tank) -> Tank:
    speed, origin = product_speed(tank.product, tank.temperature_c)
    return replace(tank, speed_m_per_s=speed, speed_origin=origin)


def borrowed_speed_note(tank: Tank) -> str:
    """Empty unless the speed is still the one listed for some other product."""
    if (
        tank.product.strip()
        and not _find_product(tank.product)
        and tank.speed_origin.startswith(LISTED_SPEED)
    ):
        return f'No speed of sound is listed for "{tank.product}". The one in use is {tank.speed_origin}.'
    return ""


def with_product(tank: Tank, product: str, temperature_c: float | None) -> Tank:
    """A listed product gives the speed as well, unless that was measured or typed. Any name is kept."""
    tank = replace(tank, product=product, temperature_c=temperature_c)
    follows = _find_product(product) and tank.speed_origin.startswith(LISTED_SPEED)
    return with_product_speed(tank) if follows else tank
