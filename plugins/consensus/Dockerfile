# Made by `python -m tools.generate`. Do not edit.
ARG BASE=localhost/segassess/base:0.2.0
FROM ${BASE}
LABEL org.opencontainers.image.title="segassess consensus" \
      org.opencontainers.image.description="Merge the methods' masks into one: label masks object by object, and binary masks with STAPLE." \
      org.opencontainers.image.version="0.2.0" \
      org.opencontainers.image.licenses="MIT"
ENTRYPOINT ["segassess-entry", "consensus"]
