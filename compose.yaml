services:
  parley:
    build: .
    restart: unless-stopped
    env_file:
      - {path: .env, required: false} # tokens and keys
    environment: # these win over a .env that also serves a gateway outside Docker
      PARLEY_HOME: /var/lib/parley
      PARLEY_LISTEN: 0.0.0.0:8001
    ports:
      - 127.0.0.1:8001:8001 # the console, for this machine alone
    volumes:
      - state:/var/lib/parley
      - ./config.yaml:/etc/parley/config.yaml:ro
      # - ./agent-files:/etc/parley/agent-files:ro
    stop_grace_period: 35s # turns under way get 25 s to finish
    mem_limit: 6g # for the gateway with all its commands, each of which has lower limits of its own
    pids_limit: 4096
    read_only: true
    tmpfs:
      - /tmp:exec,mode=1777 # each command's temporary folder
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  state:
