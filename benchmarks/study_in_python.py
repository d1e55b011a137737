"""``study_in_python.py STAGE JOB OUT`` does through the Python API what a command does with the options in JOB."""

import json
import re
import sys
from pathlib import Path

import tifffile

import segassess

stage, job, out = sys.argv[1], json.loads(sys.argv[2]), Path(sys.argv[3])
truth, masks, images = (job.pop(key, None) for key in ("gtDir", "predDir", "intDir"))
options = {re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key): value for key, value in job.items()}

if stage == "run":
    segassess.evaluate(truth, masks, intensity=images, **options).write(out)
elif stage == "consensus":
    for path in sorted(Path(masks[0]).iterdir()):
        segassess.fuse([tifffile.imread(Path(folder, path.name)) for folder in masks])
else:
    asked = segassess.review(images, {Path(folder).name: folder for folder in masks}, **options)
    if options.get("ask") == "regions":
        asked.save(out)
    else:
        (out / "review.html").write_text(asked.page, "utf-8")
