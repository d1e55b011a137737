"""The ``segassess demo`` command."""

from pathlib import Path

from segassess.options import Options
from segassess.plan import plan
from segassess_common.cli.stage import stage
from segassess_common.collection.methods import GROUND_TRUTH
from segassess_common.declare import option
from segassess_common.errors import log
from segassess_common.options import Output, Seed, Workers
from segassess_common.output import OutputFolder
from segassess_report.options import PAGE

DATA = "data"


class Arguments(Output, Seed, Workers):
    """Output."""

    out_dir: Path = option(
        Path("segassess-demo"), title="Results", help="Folder for the results and the images.", wipp="csvCollection"
    )


def _files(arguments: Arguments) -> list[str]:
    from segassess.demo_scenes import FIELDS, FOLDERS

    pictures = [f"{DATA}/{folder}/{field}.png" for folder in FOLDERS for field in FIELDS]
    options = Options.from_values()
    return [*plan(options, truth=True, predictions=True).tables(options), PAGE, *pictures]


@stage("demo", title="Try it on made-up images", writes=_files)
def main(arguments: Arguments, output: OutputFolder) -> str:
    """Draw pictures of nuclei, segment them with five methods whose faults are known, and assess those."""
    import PIL.Image

    from segassess import pipeline
    from segassess.demo_scenes import make_scenes
    from segassess.inputs import open_inputs
    from segassess.summary import summary

    folders = make_scenes(arguments.seed)
    for folder, images in folders.items():
        for name, image in images.items():
            PIL.Image.fromarray(image).save(output.path(f"{DATA}/{folder}/{name}.png"), compress_level=1)
    log.info("The made-up images and masks will be in %s.", output.folder / DATA)
    truth, intensity = folders.pop("gt"), folders.pop("images")
    options = Options.from_values(seed=arguments.seed, workers=arguments.workers)
    dataset, tables, pages = pipeline.assess(
        open_inputs(options, {GROUND_TRUTH: truth}, folders, intensity, None), options, output.path(".")
    )
    pipeline.write(dataset, tables, pages, options, output, output.path("."))
    return summary(tables, output.folder, dataset.class_names)
