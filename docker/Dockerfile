FROM debian:12-slim AS build
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libc6-dev \
    && micromamba create --yes --prefix /opt/toolchain --channel conda-forge gxx=16 cmake=4.4 \
    && ln -s /opt/toolchain/bin/cmake /opt/toolchain/bin/cpack /usr/local/bin/
ENV CXX=/opt/toolchain/bin/g++ CXXFLAGS=--sysroot=/
WORKDIR /src
COPY scripts scripts
COPY packaging/library-packages.txt packaging/
RUN scripts/setup
COPY . .
RUN scripts/package

FROM debian:12-slim
RUN --mount=from=build,source=/src/build,target=/packages \
    apt-get update \
    && apt-get install --yes --no-install-recommends /packages/osmdex_*.deb \
    && rm -rf /var/lib/apt/lists/*
USER osmdex
WORKDIR /var/lib/osmdex
VOLUME /var/lib/osmdex
ENTRYPOINT ["osmdex"]
CMD ["--help"]
