import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import tseslint from 'typescript-eslint';

/** What each library may import. */
const arrows = {
  contract: [],
  sqlite: [],
  redact: [],
  drift: [],
  faults: ['contract'],
  scorer: ['contract'],
  recorder: ['faults', 'drift', 'redact', 'sqlite'],
  observers: ['contract', 'sqlite'],
  lease: ['sqlite', 'redact'],
  transcript: ['sqlite'],
  runner: ['contract', 'faults', 'recorder', 'observers', 'redact', 'scorer'],
  experiments: ['contract', 'redact', 'scorer', 'runner', 'lease', 'sqlite'],
};
const tags = (names) => names.map((name) => `lib:${name}`);

const depConstraints = [
  ...Object.entries(arrows).map(([name, allowed]) => ({
    sourceTag: `lib:${name}`,
    onlyDependOnLibsWithTags: tags(allowed),
  })),
  { sourceTag: 'lib:operations', onlyDependOnLibsWithTags: tags(Object.keys(arrows)) },
  { sourceTag: 'shell', onlyDependOnLibsWithTags: tags(['operations']) },
  { sourceTag: 'examples', onlyDependOnLibsWithTags: [] },
];

export default tseslint.config(
  { ignores: ['**/dist', '.nx'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } } },
  {
    files: ['{libs,apps}/*/src/**/*.{ts,tsx}'],
    plugins: { '@nx': nx },
    rules: {
      '@nx/enforce-module-boundaries': [
        'error',
        { depConstraints, checkDynamicDependenciesExceptions: ['@onceover/*'] },
      ],
      '@typescript-eslint/explicit-module-boundary-types': 'error',
    },
  },
  {
    files: ['libs/scorer/src/**/*.ts'],
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ group: ['node:*'], message: 'The scorer is pure.' }] }],
    },
  },
);
