import { Component, type ReactNode } from 'react';
import { Problem } from './states.js';

/** A view that cannot be drawn says so, and leaves the others in reach. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    return this.state.error ? <Problem error={this.state.error} /> : this.props.children;
  }
}
