# From this directory: SHARED_FOLDER=/mnt/team docker compose up --detach --build
name: threadlore

services:
  threadlore:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file:
      - path: ../.env
        required: false
    environment:
      THREADLORE_HOME: /var/lib/threadlore
    volumes:
      - type: bind
        source: ${SHARED_FOLDER:?Set SHARED_FOLDER to the absolute path of the shared folder}
        target: /share
        read_only: true
        bind:
          create_host_path: false
      - home:/var/lib/threadlore
    # The entry point keeps restarts 90 seconds apart.
    restart: unless-stopped
    # Answers in flight get 60 seconds, and their delivery 10 more.
    stop_grace_period: 80s
    init: true
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging:
      driver: local

volumes:
  home:
