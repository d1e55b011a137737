# Made by `python -m tools.generate`. Do not edit.
ARG BASE=localhost/segassess/base:0.2.0
FROM ${BASE}
LABEL org.opencontainers.image.title="segassess features" \
      org.opencontainers.image.description="Measure the shape, intensity and texture of every object in a folder of masks." \
      org.opencontainers.image.version="0.2.0" \
      org.opencontainers.image.licenses="MIT"
ENTRYPOINT ["segassess-entry", "features"]
