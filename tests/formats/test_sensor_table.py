import pytest

from aeinspect.formats.sensor_table import read_sensors
from aeinspect.survey.errors import InputError
from aeinspect.survey.tank import Floor, Role


def read(tmp_path, text):
    (tmp_path / "sensors.csv").write_text(text, "utf-8")
    return read_sensors(tmp_path / "sensors.csv", Floor.round(15))


@pytest.mark.parametrize(
    "text",
    [
        "channel,x_m,y_m,height_m,role\n2,-7.5,0,1.25,guard\n1,0,7.5,,",
        "channel,angle_deg,height_m,role\n1,0,0,floor\n2,270,1.25,Guard\n",
        "Sensor;X [mm];Y [mm];Z (cm);Role\nCH1;0;7500;0;floor\nCH2;−7 500;0;125;upper\n",
        "channel;x_m;y_m;height_m;role\n1;0;7,500;0;\n2;-7,500;0;1,250;guard\n",
        "channel;x_m;y_m;height_m;role\n1;0.000;7.500;0;\n2;-7.500;0.000;1.250;guard\n",
        "channel,x_m,y_m,height_m,role\n-,m,m,m,-\n1,0,7.5,0,\n2,-7.5,0,1.25,guard",
        "Channel  Bearing  Height  Role\n 1.0  0°  0  floor\n 2.0  -90°  1250mm  guard\n",
    ],
)
def test_ways_of_writing_two_sensors(tmp_path, text):
    first, second = read(tmp_path, text)
    assert (first.channel, first.x_m, first.y_m, first.height_m) == pytest.approx((1, 0, 7.5, 0))
    assert (second.channel, second.x_m, second.y_m, second.height_m) == pytest.approx((2, -7.5, 0, 1.25))
    assert (first.role, second.role) == (Role.FLOOR, Role.GUARD)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("channel,x_m\n1,2", "no column for"),
        ("channel,x_m,y_m\n1,0,1\n1,1,0", "row 3.*1 is also in row 2"),
        ("channel,x_m,y_m\n1,0,", 'row 2, column "y_m": this cell needs a value'),
        ("channel,x_m,y_m\n1.5,0,1", "not a channel number"),
        ("channel,x_m,y_m\n1,nan,1", "not a number"),
        ("channel,x (yd),y (yd)\n1,0,1", 'unit "yd"'),
        ("channel,x_m,y_m\n,mm,mm\n1,0,1", 'unit "m or mm"'),
        ("channel,x_m,x_mm,y_m\n1,0,0,1", "could both be"),
        ("channel;x_m;y_m\n1;0;7.500\n2;7.500;0", "could mean 7500"),
        ("channel,angle_deg,role\n1,0,gaurd", "floor or guard"),
        ("channel,angle_deg\n", "no sensors"),
        ("", "no table"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
