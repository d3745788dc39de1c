"""The panels, and how each workspace first arranges them."""

from dataclasses import dataclass

# Title: the module under `panels` and its class, imported when the panel is first seen.
PANELS = {
    "Tank": "tank:TankPanel",
    "Drawing": "drawing:DrawingPanel",
    "Sensors": "sensors:SensorsPanel",
    "Nozzles": "fittings:FittingsPanel",
    "Sensor checks": "sensor_checks:SensorChecksPanel",
    "Recordings": "recordings:RecordingsPanel",
    "Live": "live_status:LivePanel",
    "Channel health": "health:HealthPanel",
    "Alarms": "health:AlarmsPanel",
    "Hit rate": "rates:RatePanel",
    "Cumulative count": "rates:CumulativePanel",
    "Levels": "levels:LevelsPanel",
    "Map": "floor_map:MapPanel",
    "Waveform": "waveform:WaveformPanel",
    "Timeline": "timeline:TimelinePanel",
    "Windows": "windows:WindowsPanel",
    "Classes": "classes:ClassesPanel",
    "Proposed": "proposals:ProposalsPanel",
    "Groups": "groups:GroupsPanel",
    "Hits": "hit_table:HitTablePanel",
    "Scatter": "scatter:ScatterPanel",
    "Against time": "scatter:TimeScatterPanel",
    "Train a model": "wizard:WizardPanel",
    "Models": "models:ModelsPanel",
    "Compare methods": "studies:StudiesPanel",
    "Floor": "floor_map:FloorPanel",
    "Clusters": "assessment_tables:ClustersPanel",
    "Leaks": "assessment_tables:LeaksPanel",
    "Channels": "assessment_tables:ChannelsPanel",
    "Ledger": "assessment_tables:LedgerPanel",
    "Grade": "grade:GradePanel",
    "Event": "event:EventPanel",
    "Summary": "summary:SummaryPanel",
    "Review": "review:ReviewPanel",
    "Compare surveys": "comparison:ComparisonPanel",
    "History": "history:HistoryPanel",
    "Report": "report:ReportPanel",
}

# Panels that share a place as tabs.
Tabs = tuple[str, ...]


@dataclass(frozen=True)
class Split:
    """Parts side by side or one above another, each with its share of the room."""

    side_by_side: bool
    parts: tuple[tuple[int, "Split | Tabs"], ...]


def across(*parts: tuple[int, Split | Tabs]) -> Split:
    return Split(True, parts)


def down(*parts: tuple[int, Split | Tabs]) -> Split:
    return Split(False, parts)


# In the order of the job: name, icon and arrangement.
WORKSPACES = {
    "Set up": (
        "setup",
        across(
            (27, ("Tank",)),
            (38, ("Drawing",)),
            (35, down((60, ("Sensors", "Nozzles", "Sensor checks")), (40, ("Recordings",)))),
        ),
    ),
    "Monitor": (
        "live",
        down(
            (24, ("Live",)),
            (
                76,
                across(
                    (45, down((50, ("Hit rate",)), (50, ("Cumulative count", "Levels")))),
                    (30, ("Map",)),
                    (25, down((42, ("Channel health", "Alarms")), (58, ("Waveform",)))),
                ),
            ),
        ),
    ),
    "Label": (
        "label",
        down(
            (50, ("Timeline",)),
            (
                50,
                across(
                    (38, ("Windows", "Hits", "Classes", "Proposed")),
                    (36, ("Scatter", "Against time", "Groups")),
                    (26, ("Waveform",)),
                ),
            ),
        ),
    ),
    "Train": (
        "train",
        across(
            (70, ("Train a model", "Models", "Compare methods")),
            (30, down((50, ("Hits",)), (50, ("Waveform",)))),
        ),
    ),
    "Floor": (
        "floor",
        across(
            (59, ("Floor",)),
            (41, down((52, ("Clusters", "Leaks", "Channels", "Ledger", "Grade")), (48, ("Event", "Hits")))),
        ),
    ),
    "Report": (
        "report",
        across(
            (64, ("Summary", "Review", "Report", "Compare surveys", "History")),
            (36, down((58, ("Map",)), (42, ("Event",)))),
        ),
    ),
}


def titles_in(arrangement: Split | Tabs) -> list[str]:
    if isinstance(arrangement, Split):
        return [title for _, part in arrangement.parts for title in titles_in(part)]
    return list(arrangement)
