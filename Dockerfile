FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
ENV CGO_ENABLED=0 GOARCH=$TARGETARCH
RUN go build -trimpath -ldflags "-s -w -X main.stampedVersion=$VERSION" -o /out/parley ./cmd/parley \
 && packaging/notices >/out/THIRD-PARTY-NOTICES

# Agents' commands need bash and the usual tools, the chart skill needs Python, and knowledge needs git.
FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates git python3 tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --home-dir /var/lib/parley --no-create-home --shell /usr/sbin/nologin parley \
 && install -d -m 700 -o parley -g parley /var/lib/parley
COPY --from=build /out/parley /usr/local/bin/
COPY --from=build /out/THIRD-PARTY-NOTICES /src/LICENSE /usr/share/doc/parley/
COPY config.yaml /etc/parley/

# Parley finds config.yaml in the working folder, also under `docker exec`.
WORKDIR /etc/parley
ENV PARLEY_HOME=/var/lib/parley PARLEY_LISTEN=0.0.0.0:8001
USER 10001:10001
VOLUME /var/lib/parley
EXPOSE 8001
HEALTHCHECK --timeout=10s --start-period=30s CMD ["parley", "health"]
ENTRYPOINT ["tini", "--", "parley"]
CMD ["serve"]
