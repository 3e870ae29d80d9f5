FROM python:3.13-slim AS build
WORKDIR /source
RUN python -m venv /opt/bcct
COPY requirements.txt .
RUN /opt/bcct/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/bcct/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
# PDFs print Chinese, Japanese and Korean in this font.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-wqy-microhei \
    && rm --recursive /var/lib/apt/lists/*
# A new volume takes its owner and mode from the folder that it covers.
RUN useradd --uid 10001 --no-create-home --home-dir /tmp bcct \
    && install --directory --owner bcct --group bcct --mode 700 /data
COPY --from=build /opt/bcct /opt/bcct
ENV PATH=/opt/bcct/bin:$PATH BCCT_DATA_DIR=/data PYTHONUNBUFFERED=1
USER bcct
WORKDIR /data
EXPOSE 8000
CMD ["bcct", "serve", "--host", "0.0.0.0"]
