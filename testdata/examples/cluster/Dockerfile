# The image of job.yaml. From the top of the checkout:
#   docker build -f testdata/examples/cluster/Dockerfile -t your-image .
FROM golang:1.26 AS build
# This lets go.mod choose the toolchain.
ENV GOTOOLCHAIN=auto
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o /out/pdrun ./cmd/pdrun

# pdrun needs only the trusted roots, and shard.sh a shell.
FROM alpine:3
COPY --from=build /out/pdrun /usr/local/bin/
WORKDIR /load
# Add your own workloads, programs and data files here.
COPY testdata/examples/cluster/shard.sh testdata/examples/cluster/load.yaml testdata/examples/users.polydat ./
USER 65534:65534
CMD ["pdrun", "--help"]
