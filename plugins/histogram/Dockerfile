# Made by `python -m tools.generate`. Do not edit.
ARG BASE=localhost/segassess/base:0.2.0
FROM ${BASE}
LABEL org.opencontainers.image.title="segassess histogram" \
      org.opencontainers.image.description="Compare the distribution of each object feature in the predictions with the ground truth's, by 38 metrics." \
      org.opencontainers.image.version="0.2.0" \
      org.opencontainers.image.licenses="MIT"
ENTRYPOINT ["segassess-entry", "histogram"]
