# From the repository's root: docker build -f deploy/Dockerfile -t threadlore .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/threadlore \
    && /opt/threadlore/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates rclone \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --home-dir /var/lib/threadlore threadlore \
    && install -d -o threadlore -g threadlore -m 700 /var/lib/threadlore \
    && mkdir /share
COPY --from=build /opt/threadlore /opt/threadlore
COPY deploy/entrypoint.sh deploy/healthcheck.py /opt/threadlore/
ENV PATH=/opt/threadlore/bin:$PATH \
    THREADLORE_HOME=/var/lib/threadlore
USER 10001:10001
WORKDIR /var/lib/threadlore
VOLUME /var/lib/threadlore
HEALTHCHECK --interval=30s --timeout=10s --start-period=150s \
    CMD ["python", "/opt/threadlore/healthcheck.py"]
ENTRYPOINT ["sh", "/opt/threadlore/entrypoint.sh"]
CMD ["run", "/share"]
