/** Gives a function that runs jobs one at a time, in the order asked, so an older read never replaces a newer one. */
export function takingTurns(): <T>(job: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (job) => (last = last.then(job, job));
}
