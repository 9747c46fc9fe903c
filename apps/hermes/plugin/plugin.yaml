# `onceover hermes install` adds the version and the tools.
name: onceover
description: Shows whether a web app saves exactly what its user meant after a retry, a duplicate or a crash.
license: MIT
requires_hermes: ">=0.19"
provides_hooks: [pre_tool_call, post_tool_call, pre_verify, pre_llm_call, on_session_start]
provides_middleware: [tool_execution]
emits:
  [tool.completed, session.started, trace.captured, contract.drift, chaos.rule_added, recorder.cleared, replay.completed]
config_schema:
  home: { type: str, description: "Where runs and traces are kept. Default: ONCEOVER_HOME, or the platform's data folder" }
  lease_db: { type: str, description: "The shared record: an absolute SQLite path, or a PostgreSQL URL" }
  instance_name: { type: str, description: "What this Hermes is called in the shared record" }
  chrome_path: { type: str, description: "The browser to use" }
  pass_env: { type: list, description: "Names of further variables that cases may read" }
  command: { type: list, description: "The program and arguments that start the Onceover CLI" }
