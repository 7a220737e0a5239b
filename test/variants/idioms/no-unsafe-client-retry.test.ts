import { tellsApart } from './check.js';

const RULE = 'no-unsafe-client-retry';

tellsApart(RULE, {
  'an interceptor that a method of the constructor adds': `
      import axios, { AxiosInstance } from 'axios';
      export class Api {
        private http: AxiosInstance;
        constructor() {
          this.http = axios.create({ timeout: 5000 });
          this.install();
        }
        private install() {
          this.http.interceptors.response.use(undefined, async (e) => {
            const c = e.config;
            c.__n = (c.__n ?? 0) + 1;
    -       if (c.__n > 3 || e.response) throw e;
    +       if (c.__n > 3 || e.response || c.method !== 'get') throw e;
            return this.http.request(c);
          });
        }
        createOrder(o: O) {
          return this.http.post('/orders', o);
        }
      }`,
});
