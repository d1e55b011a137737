# Made by `python -m tools.generate`. Do not edit.
ARG BASE=localhost/segassess/base:0.2.0
FROM ${BASE}
LABEL org.opencontainers.image.title="segassess compare" \
      org.opencontainers.image.description="Rank the methods on each metric, with confidence intervals, and test which pairs really differ." \
      org.opencontainers.image.version="0.2.0" \
      org.opencontainers.image.licenses="MIT"
ENTRYPOINT ["segassess-entry", "compare"]
