import { Experiments } from '@onceover/experiments';
import { withHistory } from '../home.js';

export const withExperiments = <Result>(work: (experiments: Experiments) => Promise<Result>): Promise<Result> =>
  withHistory((history) => work(new Experiments(history)));
