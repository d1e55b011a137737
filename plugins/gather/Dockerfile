# Made by `python -m tools.generate`. Do not edit.
ARG BASE=localhost/segassess/base:0.2.0
FROM ${BASE}
LABEL org.opencontainers.image.title="segassess gather" \
      org.opencontainers.image.description="Join the results of shards and of methods that ran apart into the tables that one run would have written." \
      org.opencontainers.image.version="0.2.0" \
      org.opencontainers.image.licenses="MIT"
ENTRYPOINT ["segassess-entry", "gather"]
