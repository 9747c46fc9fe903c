import { isMapping, type CaseInput } from '@onceover/contract';
import { wholePath } from '../paths.js';

/**
 * The same case with a whole path for each file that it uploads. An imported bundle starts its paths at the project,
 * where the case started them at its own folder.
 */
export function withWholeUploads(input: CaseInput, folder: string): CaseInput {
  const mapFields = (value: unknown, change: (field: unknown, key: string) => unknown): unknown =>
    isMapping(value)
      ? Object.fromEntries(Object.entries(value).map(([key, field]) => [key, change(field, key)]))
      : value;
  const withWholeFile = (holder: unknown): unknown =>
    mapFields(holder, (field, key) => (key === 'file' ? wholePath(folder, String(field)) : field));

  const visit = (value: unknown, key = ''): unknown => {
    // A request's JSON is the app's own data, whatever its fields are called.
    if (key === 'json') return value;
    if (key === 'upload') return withWholeFile(value);
    if (key === 'multipart') return mapFields(value, withWholeFile);
    return Array.isArray(value) ? value.map((item) => visit(item)) : mapFields(value, visit);
  };
  return visit(input) as CaseInput;
}
