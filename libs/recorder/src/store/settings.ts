import { RecorderError } from '../recorder-error.js';

export const DEFAULT_SETTINGS = {
  latency_spike_threshold_ms: 400,
  auto_redact_headers: true,
  max_body_chars: 16_384,
  allow_local_replay: false,
  max_store_mb: 1024,
};
export type Settings = typeof DEFAULT_SETTINGS;

const RANGES: Record<string, [least: number, most: number]> = {
  latency_spike_threshold_ms: [0, 3_600_000],
  max_body_chars: [256, 4_194_304],
  max_store_mb: [1, 1_048_576],
};

export function parseSetting(name: string, typed: string): number | boolean {
  const refuse = (problem: string): never => {
    throw new RecorderError('bad_input', problem);
  };
  if (!Object.hasOwn(DEFAULT_SETTINGS, name))
    refuse(`"${name}" is not a setting. Use one of ${Object.keys(DEFAULT_SETTINGS).join(', ')}.`);
  const range = RANGES[name];
  if (range) {
    const fits = /^\d+$/.test(typed) && Number(typed) >= range[0] && Number(typed) <= range[1];
    return fits ? Number(typed) : refuse(`${name} takes a whole number from ${range[0]} to ${range[1]}.`);
  }
  if (/^(?:1|true|yes|on)$/i.test(typed)) return true;
  return /^(?:0|false|no|off)$/i.test(typed) ? false : refuse(`${name} takes true or false.`);
}
