# Made by `python -m tools.generate`. Do not edit.
ARG BASE=localhost/segassess/base:0.2.0
FROM ${BASE}
LABEL org.opencontainers.image.title="segassess pipeline" \
      org.opencontainers.image.description="Say which method is best, how sure that is, and where each one fails. Without ground truth, make a provisional pick among the masks (or twelve thresholds of the images), and write the questions that settle it." \
      org.opencontainers.image.version="0.2.0" \
      org.opencontainers.image.licenses="MIT"
ENTRYPOINT ["segassess-entry", "run"]
