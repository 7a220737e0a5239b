import type { Stake } from '../knowledge/types.js';

/** What the audit prints. As JSON it is printed as it is. */

/** From the most in need of attention. */
export const PROTECTIONS = ['none', 'unknown', 'key', 'reconciler', 'filter', 'declared'] as const;
export type Protection = (typeof PROTECTIONS)[number];

export interface Position {
  /** Relative to the current folder, with forward slashes. */
  readonly file: string;
  readonly line: number;
}

export interface Repeater extends Position {
  /** `caller` stands for whatever calls the function again, where no repeater is in sight. */
  readonly kind: 'retry' | 'client' | 'job' | 'webhook' | 'tool' | 'caller';
  readonly name: string;
}

/** What a rule finds, and where it reports that. */
export interface RuleFinding extends Position {
  readonly rule: string;
  /** The narrowest preset that reports it. */
  readonly preset: 'recommended' | 'strict' | null;
  /** Why that preset, or why neither. */
  readonly reason: string;
}

export interface Row extends Position {
  readonly column: number;
  readonly action: string;
  readonly stake: Stake;
  /** The call that sends it, which may be in a helper. */
  readonly sentAt: Position;
  readonly repeatedBy: readonly Repeater[];
  readonly protection: Protection;
  readonly reason: string;
  readonly evidence: Position | null;
  /** The surest first. */
  readonly findings: readonly RuleFinding[];
}

export interface Gap {
  /** A whole file, a wrapper that is handed a write, or a limit or an import at which the analysis of a file stopped. */
  readonly kind: 'file' | 'wrapper' | 'limit';
  readonly file: string;
  readonly line: number | null;
  readonly reason: string;
}

export interface Report {
  readonly writes: readonly Row[];
  readonly totals: Readonly<Record<'files' | 'writes' | Protection, number>>;
  readonly notAnalysed: readonly Gap[];
}
