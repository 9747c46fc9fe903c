/**
 * A collection whose members come and go thousands of times a second. A Set would do, but its discarded tables keep
 * past members alive until a full garbage collection, which costs the proxy a tenth of its speed.
 */
export class Slots<Member> {
  readonly #members: (Member | undefined)[] = [];
  readonly #free: number[] = [];

  get size(): number {
    return this.#members.length - this.#free.length;
  }

  /** Gives the slot to release. */
  hold(member: Member): number {
    const slot = this.#free.pop() ?? this.#members.length;
    this.#members[slot] = member;
    return slot;
  }

  release(slot: number): void {
    this.#members[slot] = undefined;
    this.#free.push(slot);
  }

  members(): Member[] {
    return this.#members.filter((member) => member !== undefined);
  }
}
