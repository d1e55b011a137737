# Made by `python -m tools.generate`. Do not edit.
ARG BASE=localhost/segassess/base:0.2.0
FROM ${BASE}
LABEL org.opencontainers.image.title="segassess cleanup" \
      org.opencontainers.image.description="Fill holes, erode, dilate and remove objects by size or at the border. Labels are kept and never joined." \
      org.opencontainers.image.version="0.2.0" \
      org.opencontainers.image.licenses="MIT"
ENTRYPOINT ["segassess-entry", "cleanup"]
