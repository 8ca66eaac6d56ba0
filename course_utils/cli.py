"""The `course` command. Imports are lazy, so that start-up stays quick."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import click

from course_utils.errors import CourseError
lazy from course_utils.grading.commands.check import check_notebook
lazy from course_utils.grading.commands.grade import run_grade
lazy from course_utils.grading.execution.fork_servers import start_fork_servers
lazy from course_utils.grading.gradescope import write_autograder
lazy from course_utils.grading.pipeline import SAMPLE_DIRECTORY, GradeRequest
lazy from course_utils.publishing.build import build_course
lazy from course_utils.publishing.handout import write_handout
lazy from course_utils.publishing.site.command import publish_site
lazy from course_utils.publishing.start import start_course
lazy from course_utils.publishing.wheel import build_wheel
lazy from course_utils.teaching.starter import solve_file

DIRECTORY = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SETTINGS_OPTION = click.option(
    "--settings", metavar="TOML", type=EXISTING_FILE, help="The settings file: points and more."
)


class _CommandGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on `course pool | head`
        except (CourseError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_CommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pooling-course")
def main() -> None:
    """A hands-on course on pooling and CNNs."""


@main.command()
@click.argument("directory", metavar="[DIR]", type=DIRECTORY, default="my-course")
@click.option("--lesson", help="The lesson to open, such as 03.")
@click.option("--copy-only", is_flag=True, help="Copy the lessons and do not open JupyterLab.")
@click.option("--fresh", is_flag=True, help="Put a clean copy of the lesson beside the old one.")
def start(directory: Path, lesson: str | None, copy_only: bool, fresh: bool) -> None:
    """Copy the lessons that DIR lacks and open JupyterLab there."""
    start_course(directory, lesson=lesson, copy_only=copy_only, fresh=fresh)


@main.command()
@click.argument("notebook", type=EXISTING_FILE)
def check(notebook: Path) -> None:
    """Get the grader's verdict on your saved NOTEBOOK; exit 0 only if all passed."""
    if not check_notebook(notebook):
        raise SystemExit(1)


@main.command()
@click.argument("submissions", type=click.Path(exists=True, path_type=Path), required=False)
@click.option(
    "--out", "output_directory", metavar="DIR", type=DIRECTORY, required=True, help="For results."
)
@click.option("--lesson", "lessons", multiple=True, help="The assignment, such as 03; may repeat.")
@click.option("--student", metavar="ID", help="Whose the notebook is: an id, login or name.")
@click.option("--undo", metavar="ID", help="Take back the last --student of this student.")
@click.option("--sheet", metavar="CSV", type=EXISTING_FILE, help="Fill a copy of this grade sheet.")
@click.option("--column", metavar="NAME", help="The sheet's grade column.")
@click.option("--id-column", metavar="NAME", help="The sheet's column of student ids.")
@click.option("--overwrite", "should_overwrite", is_flag=True, help="Replace others' grades too.")
@click.option("--groups", metavar="CSV", type=EXISTING_FILE, help="Who is in which group.")
@SETTINGS_OPTION
@click.option("--jobs", type=click.IntRange(1, 256), help="Cores to use (default: all).")
@click.option(
    "--sandbox",
    type=click.Choice(["landlock", "wasm"]),
    help="Default: landlock where the system has it, else wasm.",
)
@click.option("--no-isolation", is_flag=True, help="Run students' code with your own rights.")
@click.option("--sample", is_flag=True, help="Grade a small made-up class, to see the results.")
def grade(submissions: Path | None, no_isolation: bool, sample: bool, **options: Any) -> None:
    """Grade SUBMISSIONS: an LMS download, a folder or one notebook.

    Without SUBMISSIONS, apply overrides, settings and a sheet to the marks already in DIR.
    """
    if sample and submissions:
        raise click.UsageError("Give SUBMISSIONS or --sample, but not both.")
    if (options["student"] is not None or options["groups"]) and not (submissions or sample):
        raise click.UsageError("--student and --groups need SUBMISSIONS.")
    if no_isolation and options["sandbox"]:
        raise click.UsageError("Give --sandbox or --no-isolation, but not both.")
    # The sample is the package's own code, so it needs no isolation and runs on any system.
    is_isolated = bool(options["sandbox"]) or not (no_isolation or sample)
    may_use_landlock = is_isolated and options["sandbox"] != "wasm" and sys.platform == "linux"
    # Before the grader's modules are imported, so that the servers load theirs meanwhile.
    with start_fork_servers() if submissions and may_use_landlock else nullcontext() as servers:
        source = SAMPLE_DIRECTORY if sample else submissions
        run_grade(GradeRequest(source, is_isolated=is_isolated, servers=servers, **options))


@main.command()
@click.argument("file", type=click.File("rb"), default="-")
def pool(file: BinaryIO) -> None:
    """Answer the starter text format, from FILE or standard input."""
    click.echo(solve_file(file))


@main.command()
@click.argument("lessons", nargs=-1)
@click.option("--check", is_flag=True, help="Change nothing; fail if an edition is out of date.")
@click.option("--force", is_flag=True, help="Execute unchanged lessons too.")
def build(lessons: tuple[str, ...], check: bool, force: bool) -> None:
    """Make notebooks/ and solutions/ from solutions/source/ (in a checkout)."""
    build_course(lessons, check=check, force=force)


@main.command()
@click.argument("lesson")
@click.option("--out", metavar="ZIP", type=FILE, required=True)
@SETTINGS_OPTION
def handout(lesson: str, out: Path, settings: Path | None) -> None:
    """Zip what a class is given: notebook, wheel and steps (in a checkout)."""
    write_handout(lesson, out, settings)


@main.command()
@click.argument("lesson")
@click.option("--out", metavar="ZIP", type=FILE, required=True)
@SETTINGS_OPTION
def gradescope(lesson: str, out: Path, settings: Path | None) -> None:
    """Zip an autograder for Gradescope (in a checkout)."""
    steps = write_autograder(lesson, out, settings, build_wheel)
    click.echo(
        f"Wrote {out}. Upload it to Gradescope, and keep it from students: it holds the seed."
    )
    click.echo("\n".join(steps))


@main.command()
@click.option("--out", "output_directory", metavar="DIR", type=DIRECTORY, help="Where it goes.")
@click.option("--solutions/--no-solutions", default=True, help="Fold the solutions in, or not.")
@click.option("--serve", is_flag=True, help="Serve the site on this computer until Ctrl+C.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="For --serve."
)
@SETTINGS_OPTION
def site(output_directory: Path | None, settings: Path | None, **options: Any) -> None:
    """Make the reader's site (in a checkout)."""
    publish_site(output_directory, settings_path=settings, **options)
