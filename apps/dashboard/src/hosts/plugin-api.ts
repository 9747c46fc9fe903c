/** Hermes mounts a plugin's API only when it starts, so that is the usual reason for a failed call. */
export const unreachable = ({ message }: Error): string =>
  `Hermes did not pass the call on (${message}). Check "hermes plugins enable onceover", then restart Hermes.`;
