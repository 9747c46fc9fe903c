import { cellText, headerOf, jsonLeaves, parseJson, pathOf, type Exchange, type Pass } from '@onceover/contract';
import type { Profile } from '../learn/profile.js';
import { NOTHING, observed, type Assessment } from '../observation.js';

const ID_NAME = /(^|[._])(id|uuid|guid|slug|ref|reference|number)$|[a-z](Id|ID|Uuid|Number)$/;

/** The values by which a reply can name a record: id fields of its JSON, and the segments of its Location. */
function namesIn({ reply }: Exchange): Map<string, string> {
  const fields = jsonLeaves(parseJson(reply?.body ?? '')).filter(([path]) => ID_NAME.test(path));
  const location = headerOf(reply?.headers ?? [], 'location') ?? '';
  return new Map([
    ...fields.map(([path, cell]) => [`\`${path}\``, cellText(cell)] as const),
    ...pathOf(location)
      .split('/')
      .filter((segment) => /\d/.test(segment))
      .slice(-1)
      .map((segment) => ['Location', segment] as const),
  ]);
}

/** The ids of the rows that a pass saved. Values that are the same in every action, such as a user's id, are not. */
function savedIds(profile: Profile, pass: Pass): Set<string> {
  const changes = profile.read(pass.delta);
  return new Set(
    profile.effect.rows.flatMap(({ table, columns }) =>
      (changes.get(table)?.added ?? []).flatMap(({ key, fields }) => [
        key,
        ...[...fields].filter(([name]) => ID_NAME.test(name) && columns.get(name) !== 'value').map(([, id]) => `${id}`),
      ]),
    ),
  );
}

const mentions = (text: string, id: string): boolean =>
  text.split(/[^\w-]+/).includes(id) || (id.length > 7 && text.includes(id));

/** Whether the client ended up knowing the record that the app's first, unseen reply named. */
export function checkRecord(profile: Profile, pass: Pass, unseen: Exchange, last: Exchange): Assessment {
  const saved = savedIds(profile, pass);
  const told = namesIn(last);
  const ids = [...namesIn(unseen)].filter(([, id]) => saved.has(id) && id !== '{intent}');
  const wrong = (message: string): Assessment => observed({ kind: 'wrong_record', message });

  const other = ids.find(([name]) => told.has(name) && !saved.has(told.get(name)!));
  if (other)
    return wrong(`The retry's reply names another record: ${other[0]} is ${told.get(other[0])}, not ${other[1]}.`);

  // A page may learn its record in other ways, and is judged by its screen. A bare client has only its replies.
  const replies = pass.exchanges
    .slice(pass.exchanges.indexOf(last))
    .map(({ reply }) => `${reply?.body} ${headerOf(reply?.headers ?? [], 'location')}`);
  const [first] = ids;
  if (first && pass.screen === undefined && !ids.some(([, id]) => replies.some((reply) => mentions(reply, id))))
    return wrong(
      `The client never learned its record: the lost reply had ${first[0]} ${first[1]}, and the retry's has not.`,
    );
  return NOTHING;
}
