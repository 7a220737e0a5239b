import { payments } from '../../src/knowledge/libraries/payments.js';
import { testFamily } from './write-table.js';

testFamily(payments, {
  Stripe: [
    {
      setup: `import Stripe from 'stripe'; const api = new Stripe('key');`,
      keyed: [
        'api.refunds.create({ amount }«, { idempotencyKey: KEY }»)',
        'api.charges.create({ amount }«, { headers: { "Idempotency-Key": KEY } }»)',
        'api.charges.create({ amount, metadata: { idempotencyKey: id } })',
        'api.paymentIntents.create({ amount, confirm: true }«, { idempotencyKey: KEY }»)',
        'api.customers.create({ name: text }«, { idempotencyKey: KEY }»)',
        'api.treasury.outboundPayments.create({ amount }«, { idempotencyKey: KEY }»)',
        'api.transfers.createReversal(id, { amount }«, { idempotencyKey: KEY }»)',
        'api.invoices.sendInvoice(id«, {}, { idempotencyKey: KEY }»)',
        'api.invoices.addLines(id, { lines: [{ amount }] }«, { idempotencyKey: KEY }»)',
        'api.invoices.create({ auto_advance: true }«, { idempotencyKey: KEY }»)',
        'api.paymentIntents.capture(id, { amount_to_capture: amount, final_capture: false }«, { idempotencyKey: KEY }»)',
        'api.subscriptionSchedules.create({ customer: id }«, { idempotencyKey: KEY }»)',
        'api.issuing.cards.create({ cardholder: id }«, { idempotencyKey: KEY }»)',
        'api.climate.orders.create({ amount }«, { idempotencyKey: KEY }»)',
        'api.v2.moneyManagement.payoutIntents.create({ amount }«, { idempotencyKey: KEY }»)',
        'api.rawRequest("POST", "/v1/transfers", { amount }«, { idempotencyKey: KEY }»)',
        'api.rawRequest("post", "/v1/payouts", { amount }«, { additionalHeaders: { "Idempotency-Key": KEY } }»)',
      ],
      slot: '`idempotencyKey` in argument 2',
      harmless: [
        'api.refunds.create({ charge: text }«, { idempotencyKey: KEY }»)',
        'api.paymentIntents.create({ amount }«, { idempotencyKey: KEY }»)',
        'api.invoices.create({ customer: text }«, { idempotencyKey: KEY }»)',
        'api.billing.meterEvents.create({ event_name: text })',
      ],
      addressed: ['api.checkout.sessions.create({ customer: id }«, { idempotencyKey: KEY }»)'],
      safe: [
        'api.charges.retrieve(id)',
        'api.invoices.createPreview({ customer: id })',
        'api.paymentIntents.capture(id)',
        'api.paymentIntents.capture(id, { final_capture: true })',
        'api.rawRequest("GET", "/v1/transfers")',
        'api.rawRequest("POST", `/v1/transfers/${id}`, { description: text })',
        'api.subscriptions.update(id, { description: text })',
      ],
      retriedIf: [
        'error instanceof Stripe.errors.StripeConnectionError',
        'error.type === "StripeAPIError"',
        'error.rawType === "api_error"',
      ],
      sparedIf: ['error.type === "StripeRateLimitError"', 'error instanceof Stripe.errors.StripeCardError'],
    },
    {
      setup: `import { billing, stripe } from './unread.js';`,
      keyed: [
        'stripe.payouts.create({ amount }«, { idempotencyKey: KEY }»)',
        'billing.invoiceItems.create({ amount }«, { idempotencyKey: KEY }»)',
      ],
    },
  ],
  Square: {
    setup: `import { SquareClient } from 'square'; const api = new SquareClient({ maxRetries: 0 });`,
    keyed: [
      'api.payments.create({ sourceId: text«, idempotencyKey: KEY» })',
      'api.giftCards.activities.create({ giftCardActivity: { giftCardId: text }«, idempotencyKey: KEY» })',
      'api.orders.create({ order: { locationId: text }«, idempotencyKey: KEY» })',
      'api.terminal.refunds.create({ refund: { paymentId: text }«, idempotencyKey: KEY» })',
      'api.loyalty.accounts.adjust({ adjustPoints: { points: amount }«, idempotencyKey: KEY» })',
      'api.inventory.batchCreateChanges({ changes: [{ type: text }]«, idempotencyKey: KEY» })',
    ],
    harmless: ['api.invoices.create({ invoice: { orderId: text }«, idempotencyKey: KEY» })'],
    addressed: [
      'api.catalog.object.upsert({ object: { type: text }«, idempotencyKey: KEY» })',
      'api.team.createJob({ job: { title: text }«, idempotencyKey: KEY» })',
    ],
    safe: [
      'api.orders.calculate({ order: { locationId: text } })',
      'api.payments.get({ paymentId: id })',
      'api.payments.cancelByIdempotencyKey({ idempotencyKey: id })',
    ],
    retriedIf: ['error.statusCode >= 500', 'error.name === "SquareTimeoutError"'],
    sparedIf: ['error.status >= 500'],
  },
  Adyen: {
    setup: `import { CheckoutAPI, Client } from '@adyen/api-library'; const api = new CheckoutAPI(new Client({}));`,
    keyed: [
      'api.PaymentsApi.payments({ amount }«, { idempotencyKey: KEY }»)',
      'api.PaymentsApi.payments({ amount }«, { headers: { "Idempotency-Key": KEY } }»)',
      'api.ModificationsApi.refundCapturedPayment(id, { amount }«, { idempotencyKey: KEY }»)',
    ],
    safe: ['api.PaymentsApi.paymentMethods({ merchantAccount: text })'],
    retriedIf: ['error.name === "ApiException" && error.statusCode === 500'],
    sparedIf: ['error.statusCode === 429', 'error.status >= 500'],
  },
  PayPal: {
    setup: `import { Client, OrdersController, PaymentsController } from '@paypal/paypal-server-sdk';
      const [orders, api] = [new OrdersController(new Client({})), new PaymentsController(new Client({}))];`,
    keyed: [
      'api.refundCapturedPayment({ captureId: text«, paypalRequestId: KEY» })',
      'orders.createOrder({ body: { paymentSource: { token: text } }«, paypalRequestId: KEY» })',
    ],
    harmless: ['orders.createOrder({ body: { intent: text }«, paypalRequestId: KEY» })'],
    retriedIf: ['error.statusCode >= 500'],
    sparedIf: ['error.status >= 500'],
    addressed: ['orders.captureOrder({ id: text«, paypalRequestId: KEY» })'],
    safe: ['orders.getOrder({ id })'],
  },
  Mollie: {
    setup: `import createMollieClient from '@mollie/api-client'; const api = createMollieClient({});`,
    keyed: [
      'api.paymentRefunds.create({ amount«, idempotencyKey: KEY» })',
      'api.payments.create({ amount, sequenceType: "recurring"«, idempotencyKey: KEY» })',
    ],
    harmless: [
      'api.paymentLinks.create({ description: text«, idempotencyKey: KEY» })',
      'api.payments.create({ amount, redirectUrl: text })',
    ],
    retriedIf: ['error.statusCode >= 500'],
    sparedIf: ['error.status >= 500'],
    safe: ['api.payments.get(id)'],
  },
  'Mercado Pago': {
    setup: `import { MercadoPagoConfig, Order, Payment } from 'mercadopago'; const config = new MercadoPagoConfig({});`,
    keyed: [
      'new Payment(config).create({ body: { description: text }«, requestOptions: { idempotencyKey: KEY }» })',
      'new Order(config).refund({ id: text«, requestOptions: { idempotencyKey: KEY }» })',
    ],
    safe: ['new Payment(config).get({ id })'],
    slot: '`requestOptions.idempotencyKey`',
    retriedIf: ['error.name === "MPConnectionError"', 'error.status >= 500'],
    sparedIf: ['error.status === 429'],
  },
  Braintree: {
    setup: `import braintree from 'braintree'; const api = new braintree.BraintreeGateway({});`,
    keyed: [
      'api.transaction.sale({ amount«, apiRequestKey: KEY» })',
      'api.transaction.refund(text«, { apiRequestKey: KEY }»)',
      'api.transaction.submitForPartialSettlement(text, amount«, { apiRequestKey: KEY }»)',
    ],
    safe: ['api.transaction.find(id)', 'api.clientToken.generate({ customerId: id })'],
    retriedIf: ['error.type === "unexpectedError"', 'error.type === "gatewayTimeoutError"'],
    sparedIf: ['error.type === "tooManyRequestsError"'],
  },
  Razorpay: {
    setup: `import Razorpay from 'razorpay'; const api = new Razorpay({});`,
    keyless: [
      'api.payments.refund(id, { amount })',
      'api.transfers.create({ amount })',
      'api.invoices.notifyBy(id, "sms")',
    ],
    harmless: ['api.orders.create({ amount })'],
    safe: ['api.payments.capture(id, amount, "INR")', 'api.payments.fetchTransfer(id)'],
    retriedIf: ['error.statusCode >= 500', 'error instanceof TypeError'],
    sparedIf: ['error.statusCode === 429'],
  },
  Shippo: {
    setup: `import { Shippo } from 'shippo'; const api = new Shippo({});`,
    keyless: ['api.transactions.create({ rate: id })', 'api.pickups.create({ carrierAccount: id })'],
    safe: ['api.shipments.create({ addressTo: text })', 'api.refunds.create({ transaction: id })'],
    retriedIf: ['error.statusCode >= 500', 'error.name === "ConnectionError"'],
    sparedIf: ['error.statusCode === 429'],
  },
  Plaid: {
    setup: `import { PlaidApi } from 'plaid'; const api = new PlaidApi();`,
    keyed: [
      'api.transferAuthorizationCreate({ amount«, idempotency_key: KEY» })',
      'api.paymentInitiationPaymentReverse({ payment_id: text«, idempotency_key: KEY» })',
    ],
    addressed: ['api.transferCreate({ amount, authorization_id: KEY })'],
    safe: ['api.transferGet({ transfer_id: id })', 'api.linkTokenCreate({ client_name: text })'],
    retriedIf: ['error.response?.status >= 500'],
    sparedIf: ['error.response?.status === 429'],
  },
  Xero: {
    setup: `import { XeroClient } from 'xero-node'; const api = new XeroClient().accountingApi;`,
    keyed: [
      'api.createPayment(text, { amount }«, KEY»)',
      'api.createPayments(text, { payments: [{ amount }] }, true«, KEY»)',
      'api.createInvoices(text, { invoices: [{ total: amount }] }, true, 4«, KEY»)',
      'api.createContacts(text, { contacts: [{ name: text }] }, true«, KEY»)',
      'api.emailInvoice(text, text, {}«, KEY»)',
    ],
    safe: ['api.getInvoice(text, id)'],
    slot: 'argument 3',
  },
  ccxt: {
    setup: `import ccxt from 'ccxt'; const api = new ccxt.kraken();`,
    keyed: [
      'api.createOrder(text, "limit", "buy", amount, amount«, { clientOrderId: KEY }»)',
      'api.createMarketBuyOrder(text, amount«, { newClientOrderId: KEY }»)',
      'api.createLimitSellOrder(text, amount, amount«, { clOrdId: KEY }»)',
      'api.createLimitOrder(text, "buy", amount, amount«, { clientOid: KEY }»)',
      'api.createStopOrder(text, "limit", "buy", amount, amount, amount«, { orderLinkId: KEY }»)',
      'api.createOrders([{ symbol: text, amount«, params: { clientOrderId: KEY }» }])',
    ],
    perhapsKeyed: ['api.withdraw("BTC", amount, text)'],
    safe: ['api.fetchOrder(id)', 'api.cancelOrder(id)'],
    retriedIf: ['error instanceof ccxt.NetworkError', 'error instanceof ccxt.ExchangeNotAvailable'],
    sparedIf: ['error instanceof ccxt.RateLimitExceeded', 'error instanceof ccxt.InvalidNonce'],
  },
  Hyperliquid: {
    setup: `import { ExchangeClient } from '@nktkas/hyperliquid'; const api = new ExchangeClient({});`,
    keyed: ['api.order({ orders: [{ s: amount«, c: KEY» }] })'],
    slot: '`orders.c`',
    safe: ['api.updateLeverage({ leverage: amount })'],
  },
  ethers: [
    {
      setup: `import { Wallet } from 'ethers'; const wallet = new Wallet('key');`,
      keyed: ['wallet.sendTransaction({ to: text, value: amount«, nonce: KEY» })'],
      slot: '`nonce`',
      safe: ['wallet.provider.broadcastTransaction(text)'],
      retriedIf: ['error.code === "TIMEOUT"', 'error.code === "SERVER_ERROR"'],
      sparedIf: ['error.code === "NONCE_EXPIRED"'],
    },
    {
      setup: `import { ethers } from 'ethers'; import { erc20, signer } from './unread.js';
        const token = new ethers.Contract('0x1', erc20, signer);
        const pool = new ethers.Contract('0x2', ['function stake(uint256)', 'function deposit(address) view returns (uint256)']);
        const vault = new ethers.Contract('0x3', [{ name: 'lock', stateMutability: 'payable' }, { name: 'owed', stateMutability: 'view' }], signer);`,
      keyed: [
        'token.transfer(text, amount«, { nonce: KEY }»)',
        'pool.connect(signer).stake(amount«, { nonce: KEY }»)',
        'vault.lock(amount«, { nonce: KEY }»)',
      ],
      slot: '`nonce` in the last argument',
      safe: [
        'token.balanceOf(text)',
        'token.approve(text, amount)',
        'token.transfer.estimateGas(text, amount)',
        'pool.deposit(text)',
        'vault.owed(text)',
      ],
    },
  ],
  'web3.js': {
    setup: `import { Web3 } from 'web3'; import { abi, signed } from './unread.js';
      const { eth } = new Web3('url'); const { methods } = new eth.Contract(abi, '0x1');`,
    keyed: [
      'eth.sendTransaction({ to: text, value: amount«, nonce: KEY» })',
      'methods.transfer(text, amount).send({ from: text«, nonce: KEY» })',
      'methods.stake(amount).send({ from: text«, nonce: KEY» })',
      'eth.sendSignedTransaction((await eth.accounts.signTransaction({ value: amount«, nonce: KEY» }, text)).rawTransaction)',
    ],
    safe: [
      'eth.sendSignedTransaction(signed)',
      'methods.balanceOf(text).call()',
      'methods.approve(text, amount).send({})',
    ],
  },
  viem: {
    setup: `import { createWalletClient } from 'viem'; import { sendTransaction } from 'viem/actions';
      const wallet = createWalletClient({});`,
    keyed: [
      'wallet.writeContract({ address: text, args: [amount]«, nonce: KEY» })',
      'sendTransaction(wallet, { to: text, value: amount«, nonce: KEY» })',
    ],
    safe: ['wallet.sendRawTransaction({ serializedTransaction: text })'],
  },
  Solana: {
    setup: `import { Connection, Transaction, sendAndConfirmTransaction } from '@solana/web3.js';
      import { payer, transfer, versioned } from './unread.js';
      const rpc = new Connection('url'); const built = new Transaction().add(transfer);`,
    keyless: [
      'rpc.sendTransaction(built, [payer])',
      'sendAndConfirmTransaction(rpc, built, [payer])',
      'rpc.sendRawTransaction(new Transaction().add(transfer).serialize())',
    ],
    safe: ['rpc.sendRawTransaction(built.serialize())', 'rpc.sendTransaction(versioned, { maxRetries: 0 })'],
  },
  'Solana Kit': {
    setup: `import * as kit from '@solana/kit'; import { message, rpc } from './unread.js';
      const send = kit.sendAndConfirmTransactionFactory({ rpc });
      const dated = async () => kit.setTransactionMessageLifetimeUsingBlockhash((await rpc.getLatestBlockhash().send()).value, message);
      const piped = async () => {
        const { value } = await rpc.getLatestBlockhash().send();
        const latest = kit.pipe(message, (each) => kit.setTransactionMessageLifetimeUsingBlockhash(value, each));
        return latest;
      };
      const built = kit.setTransactionMessageLifetimeUsingBlockhash(rpc.blockhash, message);`,
    keyless: [
      'send(await kit.signTransactionMessageWithSigners(await dated()), {})',
      'send(await kit.signTransactionMessageWithSigners(await piped()), {})',
    ],
    safe: ['send(await kit.signTransactionMessageWithSigners(built), {})'],
  },
});
