import { isAction, isInput, type Step, type StepOf, type Write } from '@onceover/contract';
import { storedText, type Profile } from '@onceover/scorer';

/** The steps that fill in the form which a step sends. */
export function inputsBefore(journey: Step[], index: number): Step[] {
  const earlier = journey.slice(0, index).filter(isAction);
  return earlier.slice(earlier.findLastIndex((step) => !isInput(step)) + 1);
}

/** The step that types the text which a write stores. */
export function editableInput(journey: Step[], profile: Profile, write: Write): StepOf<'fill'> | undefined {
  const fills = inputsBefore(journey, write.step).filter((step) => step.kind === 'fill');
  return fills.find(({ operand }) => operand.value === storedText(profile, write));
}
