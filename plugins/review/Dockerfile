# Made by `python -m tools.generate`. Do not edit.
ARG BASE=localhost/segassess/base:0.2.0
FROM ${BASE}
LABEL org.opencontainers.image.title="segassess review" \
      org.opencontainers.image.description="Find the best method without ground truth: write a page of yes-or-no questions, and rank the methods by its answers. Or draw the windows to annotate." \
      org.opencontainers.image.version="0.2.0" \
      org.opencontainers.image.licenses="MIT"
ENTRYPOINT ["segassess-entry", "review"]
