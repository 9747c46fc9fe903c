/** A step could not be completed. In a clean run that is a broken case; after a fault it is evidence. */
export class StepFailure extends Error {}
