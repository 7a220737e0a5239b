// Only type-checked. The expected errors show that the declarations have not decayed to `any`.
import { configs, type RetrySafetySettings } from 'eslint-plugin-retry-safety';
import { timeoutAfterSuccess } from 'eslint-plugin-retry-safety/testing';

// @ts-expect-error There is no such preset.
export const preset = configs.lenient;

// @ts-expect-error A list is expected.
export const settings: RetrySafetySettings = { writes: 'ledger.book' };

// @ts-expect-error The double keeps the action's parameters.
export const result = timeoutAfterSuccess((id: number) => id)('one');
