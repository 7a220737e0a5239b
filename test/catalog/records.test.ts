import { expect, it } from 'vitest';
import { records } from '../../src/knowledge/libraries/records.js';
import { reportedWith } from './snippets.js';
import { testFamily, UNCHECKED } from './write-table.js';

testFamily(records, {
  Octokit: [
    {
      setup: `import { Octokit } from '@octokit/rest'; const api = new Octokit();`,
      keyless: ['api.rest.issues.create({ title: text })', 'api.repos.createDeployment({ ref: text })'],
      perhapsKeyed: ['api.graphql("mutation { addComment(input: $input) { clientMutationId } }", { text })'],
      safe: [
        'api.pulls.create({ head: text })',
        'api.issues.addLabels({ labels: [text] })',
        'api.markdown.render({ text })',
        'api.graphql("query { viewer { login } }")',
      ],
      retriedIf: ['error.status === 500 && !error.response'],
      sparedIf: ['error.status === 403'],
    },
    {
      setup: `import { api } from './unread.js';`,
      keyless: [
        'api.issues.createComment({ body: text })',
        'api.issues.create({ repo: id, title: text })',
        'api.rest.issues.create({ title: text })',
      ],
    },
  ],
  Linear: {
    setup: `import { LinearClient } from '@linear/sdk'; const api = new LinearClient({});`,
    keyed: [
      'api.createIssue({ title: text«, id: KEY» })',
      'api.createProjectUpdate({ body: text«, id: KEY» })',
      'api.createIssueBatch({ issues: [{ title: text«, id: KEY» }] })',
    ],
    safe: ['api.createAttachment({ issueId: id, url: text })', 'api.user(id).createdIssues({ first: 5 })'],
    slot: '`id`',
    retriedIf: ['error.type === "NetworkError"', 'error.status >= 500'],
    sparedIf: ['error.type === "Ratelimited"'],
  },
  'jira.js': {
    setup: `import { Version3Client } from 'jira.js'; const api = new Version3Client({});`,
    keyless: [
      'api.issues.createIssue({ fields: { summary: text } })',
      'api.issueWorklogs.addWorklog({ comment: text })',
    ],
    safe: [
      'api.issues.bulkFetchIssues({ issueIdsOrKeys: [id] })',
      'api.issues.getCreateIssueMeta({ projectIds: [id] })',
    ],
  },
  Zendesk: {
    setup: `import { createClient } from 'node-zendesk'; const api = createClient({});`,
    keyless: ['api.tickets.create({ ticket: { subject: text } })'],
    safe: ['api.users.createOrUpdate({ user: { email: text } })'],
  },
  HubSpot: {
    setup: `import { Client } from '@hubspot/api-client'; const { crm } = new Client({});`,
    keyless: ['crm.deals.basicApi.create({ properties: { amount } })'],
    safe: [
      'crm.deals.searchApi.doSearch({ query: text })',
      'crm.contacts.batchApi.upsert({ inputs: [{ id }] })',
      `crm.associations.v4.basicApi.create('deal', id, 'contact', text, [])`,
    ],
    retriedIf: ['error.code >= 500'],
    sparedIf: ['error.code === 429'],
  },
  jsforce: {
    setup: `import { Connection } from 'jsforce'; const api = new Connection({});`,
    keyless: ['api.sobject("Case").create({ Subject: text })', 'api.insert("Case", { Subject: text })'],
    safe: [
      'api.sobject("Case").upsert({ Ref__c: id }, "Ref__c")',
      'api.metadata.create("CustomObject", { fullName: id })',
    ],
  },
  Airtable: {
    setup: `import Airtable from 'airtable'; const base = new Airtable({}).base('app');`,
    keyless: ['base("Tasks").create([{ fields: { text } }])'],
    safe: ['base("Tasks").update(id, { text })'],
    retriedIf: ['error.statusCode >= 500', 'error.error === "CONNECTION_ERROR"'],
    sparedIf: ['error.status >= 500'],
  },
  Notion: {
    setup: `import { Client } from '@notionhq/client'; const api = new Client({});`,
    keyless: ['api.pages.create({ parent: { page_id: id } })', 'api.blocks.children.append({ block_id: id })'],
    safe: ['api.dataSources.query({ data_source_id: id })'],
    retriedIf: ['error.code === "notionhq_client_request_timeout"', 'error.code === "internal_server_error"'],
    sparedIf: ['error.code === "rate_limited"'],
  },
  'Google APIs': {
    setup: `import { google } from 'googleapis'; import { sheets } from '@googleapis/sheets';
      const [gmail, calendar, drive] = [google.gmail('v1'), google.calendar('v3'), google.drive('v3')];
      const { values } = sheets('v4').spreadsheets;`,
    keyed: [
      'calendar.events.insert({ requestBody: { summary: text«, id: KEY» } })',
      'calendar.events.insert({ requestBody: { conferenceData: { createRequest: { requestId: id } } } })',
      'drive.files.create({ resource: { name: text«, id: KEY» } })',
      'drive.drives.create({ requestBody: { name: text }«, requestId: KEY» })',
    ],
    keyless: ['gmail.users.messages.send({ requestBody: { raw: text } })', 'values.append({ range: text })'],
    safe: ['values.update({ range: text })', 'gmail.users.drafts.send({ requestBody: { id } })'],
    slot: '`requestBody.id`',
    harmless: ['gmail.users.drafts.create({ requestBody: { message: { raw: text } } })'],
    retriedIf: ['error.code >= 500', 'error.code === "ECONNRESET"'],
    sparedIf: ['error.status === 429'],
  },
  'google-spreadsheet': {
    setup: `import { GoogleSpreadsheet } from 'google-spreadsheet'; const book = new GoogleSpreadsheet('id', {});`,
    keyless: ['book.sheetsByIndex[0].addRow({ text })', 'book.sheetsByTitle[id].addRows([{ text }])'],
    safe: ['book.addSheet({ title: text })', 'book.sheetsByIndex[0].getRows()'],
    retriedIf: ['error.response?.status >= 500'],
    sparedIf: ['error.response?.status === 429'],
  },
  Replicate: {
    setup: `import Replicate from 'replicate'; const api = new Replicate();`,
    keyless: ['api.trainings.create("owner", "model", id, { destination: text })'],
    safe: ['api.predictions.create({ version: id, input: { text } })'],
  },
});

it.each([
  ['4.1.5', 'error.status', [UNCHECKED]],
  ['5.3.0', 'error.status', []],
  ['5.3.0', 'error.response?.status', [UNCHECKED]],
])('google-spreadsheet %s, retried when %s is a 5xx', async (version, status, rules) => {
  const imports = `import pRetry from 'p-retry'; import { GoogleSpreadsheet } from 'google-spreadsheet';
    const sheet = new GoogleSpreadsheet('id', {}).sheetsByIndex[0];`;
  const code = `await pRetry(() => sheet.addRow(ticket), { shouldRetry: ({ error }) => ${status} >= 500 });`;
  expect(await reportedWith('google-spreadsheet', version, imports, code)).toEqual(rules);
});
