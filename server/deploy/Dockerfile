# From the top of the repository: docker build -f server/deploy/Dockerfile -t tidewire-server .
FROM gcc:16 AS build
RUN sed -i 's/^Suites: trixie /&trixie-backports /' /etc/apt/sources.list.d/debian.sources \
    && apt-get update && apt-get install -y --no-install-recommends -t trixie-backports cmake \
    && apt-get install -y --no-install-recommends pkg-config dpkg-dev file \
        libenet-dev libmsgpack-dev libsodium-dev libxxhash-dev libzstd-dev libyaml-dev libassimp-dev libjansson-dev \
        libmicrohttpd-dev libcurl4-openssl-dev libsystemd-dev libutf8proc-dev
COPY . /source
RUN cmake -S /source -B /build -DTIDEWIRE_VIEWER=OFF \
    && cmake --build /build --parallel "$(nproc)" \
    && cpack --config /build/CPackConfig.cmake -G DEB -B /packages

FROM debian:13-slim
RUN --mount=from=build,source=/packages,target=/packages \
    apt-get update && apt-get install -y --no-install-recommends /packages/tidewire-server_*.deb \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 7654 -g 7654 -m 0700 /var/lib/tidewire
USER 7654:7654
WORKDIR /var/lib/tidewire
VOLUME /var/lib/tidewire
ENV TIDEWIRE_LISTEN=0.0.0.0:7654 \
    TIDEWIRE_METRICS=0.0.0.0:7655 \
    TIDEWIRE_KEY_FILE=/var/lib/tidewire/key \
    TIDEWIRE_ADMIN_SOCKET=/tmp/admin.sock \
    TIDEWIRE_STALL_TIMEOUT=10 \
    TIDEWIRE_LOG_FORMAT=json
EXPOSE 7654/udp 7655/tcp
# The tick thread answers this, so it fails when the tick stalls. Docker only reports that: TIDEWIRE_STALL_TIMEOUT
# is what makes the server exit.
HEALTHCHECK --interval=15s --timeout=5s CMD ["tidewire-server", "admin", "status"]
ENTRYPOINT ["tidewire-server"]
