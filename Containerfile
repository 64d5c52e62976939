# Built by scripts/build-image, in a folder that holds the static binaries.
# There is no entrypoint: each container names its program.
FROM scratch
LABEL org.opencontainers.image.title=nodewise org.opencontainers.image.licenses=Apache-2.0
COPY nodewise nodewise-agent nodewise-aggregator /usr/local/bin/
COPY LICENSE /usr/share/doc/nodewise/
ENV PATH=/usr/local/bin
USER 65534:65534
