# From the repository's root:  docker build -f infra/Dockerfile --target cpu -t skg .

FROM node:26-trixie-slim AS pack
WORKDIR /src
COPY . .
RUN ONNXRUNTIME_NODE_INSTALL=skip npm ci && npm prune --omit=dev --ignore-scripts \
 && mkdir /opt/skg && cp -r package.json dist models node_modules LICENSE NOTICE /opt/skg

FROM pack AS pack-cuda
# The installer still calls these libraries cuda12, but since ONNX Runtime 1.27 they link against CUDA 13.
RUN cd /opt/skg/node_modules/onnxruntime-node && ONNXRUNTIME_NODE_INSTALL=cuda12 node script/install.js

FROM nvidia/cuda:13.0.2-cudnn-runtime-ubuntu24.04 AS cuda
RUN apt-get update && apt-get install -y --no-install-recommends libatomic1 && rm -rf /var/lib/apt/lists/*
COPY --from=pack /usr/local/bin/node /usr/local/bin/node
COPY --from=pack-cuda /opt/skg /opt/skg
ENV SKG_DATA=/data SKG_DEVICE=cuda
USER 1000
ENTRYPOINT ["node", "/opt/skg/dist/apps/cli/main.js"]

FROM node:26-trixie-slim AS cpu
RUN apt-get update && apt-get install -y --no-install-recommends 7zip && rm -rf /var/lib/apt/lists/* \
 && install -d -o 1000 -g 1000 /data
COPY --from=pack /opt/skg /opt/skg
ENV SKG_DATA=/data
USER 1000
ENTRYPOINT ["node", "/opt/skg/dist/apps/cli/main.js"]
