export interface Found {
  start: number;
  end: number;
  /** Absent where several strings overlap. */
  label?: string;
}

interface Entry {
  length: number;
  label: string;
}

class TrieNode {
  // Nearly every node has one child, so the map is made only for a second.
  #code = -1;
  #child?: TrieNode;
  #others?: Map<number, TrieNode>;
  entry?: Entry;
  /** The node for the longest proper suffix, and the longest entry ending here. Valid as of `linkedAt`. */
  suffix?: TrieNode;
  longest?: Entry;
  linkedAt = -1;

  child(code: number): TrieNode | undefined {
    return code === this.#code ? this.#child : this.#others?.get(code);
  }

  grow(code: number): TrieNode {
    const node = new TrieNode();
    if (this.#child) (this.#others ??= new Map()).set(code, node);
    else [this.#code, this.#child] = [code, node];
    return node;
  }
}

/**
 * Finds many strings in one linear scan (Aho-Corasick). Suffix links are made as a scan needs them, because
 * strings are added between scans and rebuilding each time would be quadratic.
 */
export class StringFinder {
  readonly #root = new TrieNode();
  /** By a character's low byte. Most of a text starts no string, and is passed over with one look here. */
  readonly #mayStart = new Uint8Array(256);
  #version = 0;
  #shortest = Infinity;

  add(text: string, label: string): void {
    let node = this.#root;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      node = node.child(code) ?? node.grow(code);
    }
    // A string that stands for itself outranks being the encoded form of another.
    if (!node.entry || text === label) node.entry = { length: text.length, label };
    this.#mayStart[text.charCodeAt(0) & 0xff] = 1;
    this.#version++;
    this.#shortest = Math.min(this.#shortest, text.length);
  }

  isIn(text: string): boolean {
    return text.length >= this.#shortest && this.find(text).length > 0;
  }

  /** Disjoint ranges in order, which cover every occurrence. */
  find(text: string): Found[] {
    const found: Found[] = [];
    let node = this.#root;
    for (let end = 1; end <= text.length; end++) {
      const code = text.charCodeAt(end - 1);
      if (node === this.#root && !this.#mayStart[code & 0xff]) continue;
      node = this.#step(node, code);
      if (!node.longest) continue;
      const range: Found = { start: end - node.longest.length, end, label: node.longest.label };
      while (found.length > 0 && found.at(-1)!.end > range.start) {
        const { start } = found.pop()!;
        if (start < range.start) [range.start, range.label] = [start, undefined];
      }
      found.push(range);
    }
    return found;
  }

  #step(from: TrieNode, code: number): TrieNode {
    let unlinked: TrieNode[] | undefined;
    let reached = this.#root;
    for (let node: TrieNode | undefined = from; node; node = node.suffix) {
      const child = node.child(code);
      if (child?.linkedAt === this.#version) {
        reached = child;
        break;
      }
      if (child) (unlinked ??= []).push(child);
    }
    for (let node = unlinked?.pop(); node; node = unlinked?.pop()) {
      node.suffix = reached;
      node.longest = node.entry ?? reached.longest;
      node.linkedAt = this.#version;
      reached = node;
    }
    return reached;
  }
}
