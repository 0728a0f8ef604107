/** As `Promise.all`, but it rejects only once all the work has ended, so that nothing is left running. */
export async function allOnceEnded<Value>(work: readonly Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
