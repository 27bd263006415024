FROM python:3.11-slim AS base
ENV PATH=/opt/env/bin:$PATH
RUN pip install --no-cache-dir uv==0.14.0 && python -m venv /opt/env
ARG USER_ID=1000
RUN useradd --non-unique --uid $USER_ID --create-home vesica && install -d -o vesica -m 700 /state /address
WORKDIR /src

FROM base AS superset
COPY dashboard dashboard
RUN uv pip install --python /opt/env/bin/python --no-cache --compile-bytecode --requirement dashboard/requirements.lock
USER vesica
ENV SUPERSET_HOME=/state
EXPOSE 8088

FROM base AS vesica
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY warehouse warehouse
COPY etl etl
COPY plugins plugins
COPY dbt_project dbt_project
RUN uv pip install --python /opt/env/bin/python --no-cache --compile-bytecode --constraint requirements.lock .
USER vesica
ENV VESICA_HOME=/state NUMBA_CACHE_DIR=/state/numba
WORKDIR /files
ENTRYPOINT ["vesica"]
CMD ["--help"]
