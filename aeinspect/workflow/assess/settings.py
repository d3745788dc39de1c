"""What the user chooses for the assessment: its settings and the profile of grade limits."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from aeinspect.assess.grading import USUAL_CIRCLE_SHARE, GradeProfile, check_circle_share, check_profile
from aeinspect.survey.errors import InputError
from aeinspect.survey.output import replacing
from aeinspect.workflow.project import Project
from aeinspect.workflow.state import Slot

LONGEST_PLAN_MINUTES = 100_000
_LARGEST_PROFILE_BYTES = 100_000


@dataclass(frozen=True)
class AssessSettings:
    """`cluster_share` is the diameter of the circle that finds clusters, as a share of the floor's."""

    planned_minutes: float = 60.0
    cluster_share: float = USUAL_CIRCLE_SHARE
    count_three_sensor_events: bool = True
    count_classified_noise_windows: bool = False


ASSESS_SETTINGS: Slot[AssessSettings] = Slot("assess_settings", AssessSettings, AssessSettings())
GRADE_PROFILE: Slot[GradeProfile | None] = Slot("grade_profile", GradeProfile | None, None)


def set_assess_settings(project: Project, settings: AssessSettings) -> None:
    if not 0 < settings.planned_minutes <= LONGEST_PLAN_MINUTES:
        raise InputError(f"The planned time must be above 0 and at most {LONGEST_PLAN_MINUTES:,} minutes.")
    check_circle_share(settings.cluster_share)
    project.edit("Change the assessment's settings", {ASSESS_SETTINGS: settings})


def set_profile(project: Project, profile: GradeProfile | None) -> None:
    if profile:
        check_profile(profile)
    description = f'Grade by the profile "{profile.name}"' if profile else "Remove the grade profile"
    project.edit(description, {GRADE_PROFILE: profile})


def read_profile(path: Path) -> GradeProfile:
    if path.stat().st_size > _LARGEST_PROFILE_BYTES:
        raise InputError("this is too large to be a grade profile, which is a small JSON file.", path)
    try:
        fields = msgspec.json.decode(path.read_text("utf-8-sig"), type=dict[str, object])
        profile = msgspec.convert(fields, GradeProfile, strict=False)
        # A misspelt name would otherwise drop its limits without a word.
        if unknown := sorted(fields.keys() - vars(profile).keys()):
            raise InputError(f'"{unknown[0]}" is not one of a profile\'s fields: {", ".join(vars(profile))}.')
        check_profile(profile)
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise InputError(f"this is not a grade profile in UTF-8 JSON: {error}.", path) from error
    except InputError as error:
        raise InputError(error.cause, path) from error
    return profile


def write_profile(path: Path, profile: GradeProfile) -> None:
    check_profile(profile)
    with replacing(path, ".json") as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(profile)) + b"\n")
