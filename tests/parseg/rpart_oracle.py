"""Synthetic trials for the tree, and R's answers to them.

``python -m tests.parseg.rpart_oracle`` records the answers again. It needs Rscript and rpart (Debian: r-cran-rpart).
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

ANSWERS = Path(__file__).with_name("rpart_answers.json")
TRIALS = (*range(120), 1156)  # in the last, it matters which child is grown first
NEW_PIXELS = 240

SCRIPT = """
library(rpart)
cat(as.character(packageVersion("rpart")), "\n")
for (file in commandArgs(trailingOnly = TRUE)) {
    rows <- read.csv(file)
    known <- !is.na(rows$class)
    fit <- rpart(factor(class) ~ ., rows[known, ], method = "class", xval = 0)
    predicted <- as.character(predict(fit, rows[!known, ], type = "class"))
    cat(sum(fit$frame$var == "<leaf>"), paste(predicted, collapse = ""), "\n")
}
"""


def trial(number):
    """Training colours, their classes, and new colours. RandomState's streams never change."""
    rng = np.random.RandomState(number)
    size, channels = rng.choice([40, 150, 700, 3000, 20000]), rng.choice([1, 2, 3, 6])
    unit = rng.beta(2, 2, (size + NEW_PIXELS, channels))
    colours = [np.rint(unit * 12), np.rint(unit * 255), np.rint(unit * 65535), unit - 0.5][rng.randint(4)]
    signal = [
        unit.mean(axis=1),
        np.sin(12 * unit[:, 0]) * np.cos(7 * unit[:, -1]),
        ((unit - 0.5) ** 2).sum(axis=1),
    ][number % 3][:size]
    noisy = signal + rng.normal(0, signal.std() * rng.choice([0, 0.2, 1]), size)
    return colours[:size], noisy > np.quantile(noisy, rng.uniform(0.1, 0.9)), colours[size:]


def ask_rpart(numbers):
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.csv") for number in numbers]
        for number, file in zip(numbers, files, strict=True):
            colours, classes, new = trial(number)
            rows = np.c_[np.r_[colours, new], np.r_[classes, np.full(len(new), np.nan)]]
            header = ",".join([*(f"x{channel}" for channel in range(new.shape[1])), "class"])
            np.savetxt(file, rows, "%.17g", ",", header=header, comments="")
        script = Path(folder, "fit.R")
        script.write_text(SCRIPT)
        version, *lines = subprocess.check_output(["Rscript", script, *files], text=True).splitlines()
    answers = [[int(leaves), f"{int(bits, 2):x}"] for leaves, bits in map(str.split, lines)]
    return {"rpart": version.strip(), "leaves_and_predictions": answers}


if __name__ == "__main__":
    ANSWERS.write_text(json.dumps(ask_rpart(TRIALS)).replace("[[", "[\n[").replace("], ", "],\n") + "\n")
