"""aeinspect tank: the floor, the speed of sound and the sensors."""

import argparse
from pathlib import Path

from aeinspect.survey.progress import Progress
from aeinspect.survey.tank import Floor
from aeinspect.workflow.event_views import expected_error
from aeinspect.workflow.project import Project
from aeinspect.workflow.tank_request import TankRequest, set_up
from aeinspect.workflow.tank_setup import PRODUCT_NAMES, setup_notes, setup_summary


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "What is not given stays as it is. With no options, the set-up is shown."
    parser.add_argument("project", type=Path, metavar="PROJECT")
    floor, sensors = parser.add_mutually_exclusive_group(), parser.add_mutually_exclusive_group()
    floor.add_argument("--diameter", type=float, metavar="M", help="of a round floor")
    floor.add_argument(
        "--rectangle", type=float, nargs=2, metavar=("WIDTH", "LENGTH"), help="metres east, then north"
    )
    sensors.add_argument(
        "--ring", type=int, metavar="N", help="channel 1 at north and 2 to N evenly clockwise on the wall"
    )
    sensors.add_argument(
        "--sensors",
        type=Path,
        metavar="SENSORS.csv",
        help="channel with x_m and y_m, or with angle_deg, and optionally height_m, role and enabled",
    )
    option = parser.add_argument
    option("--speed", type=float, metavar="M_PER_S", help="the speed of sound")
    option("--product", help=f"{', '.join(PRODUCT_NAMES)} give the speed if --speed does not")
    option("--temperature", type=float, metavar="CELSIUS", help="of the product")
    option("--level", type=float, metavar="M", help="of the product above the floor")
    option("--height", type=float, metavar="M", help="of the ring above the floor (default: 0)")
    option("--guard-ring", type=int, metavar="N", help="an upper ring, on the channels that follow")
    option("--guard-height", type=float, metavar="M", help="of the guard ring above the floor")
    option("--disable", type=int, nargs="*", metavar="CHANNEL", help="use every sensor but these")
    option("--name", help="of the tank")
    option("--from", dest="earlier", type=Path, metavar="OTHER_PROJECT", help="start from its set-up")


def run(arguments: argparse.Namespace, progress: Progress) -> None:
    floor = Floor(False, *arguments.rectangle) if arguments.rectangle else None
    request = TankRequest(
        earlier=arguments.earlier,
        floor=floor if arguments.diameter is None else Floor.round(arguments.diameter),
        speed_m_per_s=arguments.speed,
        product=arguments.product,
        temperature_c=arguments.temperature,
        level_m=arguments.level,
        name=arguments.name,
        ring=arguments.ring,
        ring_height_m=arguments.height,
        sensor_table=arguments.sensors,
        guard_ring=arguments.guard_ring,
        guard_height_m=arguments.guard_height,
        disabled=arguments.disable,
    )
    only_show = request == TankRequest()
    path = arguments.project
    with Project(path, read_only=True) if only_show else Project.opened_or_created(path) as project:
        if not only_show:
            set_up(project, request)
        print(setup_summary(project.state), *setup_notes(project.state), sep="\n")
        if error := expected_error(project.state):
            print(error.summary)
