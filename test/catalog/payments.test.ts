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
        'api.billing.meterEvents.create({ event_name: text«, identifier: KEY» })',
      ],
      addressed: ['api.checkout.sessions.create({ customer: id }«, { idempotencyKey: KEY }»)'],
      safe: [
        'api.charges.retrieve(id)',
        'api.invoices.createPreview({ customer: id })',
        'api.paymentIntents.capture(id)',
        'api.subscriptions.update(id, { description: text })',
      ],
      retriedIf: ['error instanceof Stripe.errors.StripeConnectionError', 'error.type === "StripeAPIError"'],
      sparedIf: ['error.type === "StripeRateLimitError"', 'error instanceof Stripe.errors.StripeCardError'],
    },
    {
      setup: `import { stripe } from './unread.js';`,
      keyed: ['stripe.payouts.create({ amount }«, { idempotencyKey: KEY }»)'],
    },
  ],
  Square: {
    setup: `import { SquareClient } from 'square'; const api = new SquareClient({});`,
    keyed: [
      'api.payments.create({ sourceId: text«, idempotencyKey: KEY» })',
      'api.giftCards.activities.create({ giftCardActivity: { giftCardId: text }«, idempotencyKey: KEY» })',
      'api.orders.create({ order: { locationId: text }«, idempotencyKey: KEY» })',
    ],
    safe: ['api.orders.calculate({ order: { locationId: text } })', 'api.payments.get({ paymentId: id })'],
  },
  Adyen: {
    setup: `import { CheckoutAPI, Client } from '@adyen/api-library'; const api = new CheckoutAPI(new Client({}));`,
    keyed: [
      'api.PaymentsApi.payments({ amount }«, { idempotencyKey: KEY }»)',
      'api.ModificationsApi.refundCapturedPayment(id, { amount }«, { idempotencyKey: KEY }»)',
    ],
    safe: ['api.PaymentsApi.paymentMethods({ merchantAccount: text })'],
    retriedIf: ['error.name === "ApiException" && error.statusCode === 500'],
    sparedIf: ['error.statusCode === 429'],
  },
  PayPal: {
    setup: `import { Client, OrdersController, PaymentsController } from '@paypal/paypal-server-sdk';
      const [orders, api] = [new OrdersController(new Client({})), new PaymentsController(new Client({}))];`,
    keyed: [
      'api.refundCapturedPayment({ captureId: text«, paypalRequestId: KEY» })',
      'orders.createOrder({ body: { intent: text }«, paypalRequestId: KEY» })',
    ],
    addressed: ['orders.captureOrder({ id: text«, paypalRequestId: KEY» })'],
    safe: ['orders.getOrder({ id })'],
  },
  Mollie: {
    setup: `import createMollieClient from '@mollie/api-client'; const api = createMollieClient({});`,
    keyed: [
      'api.paymentRefunds.create({ amount«, idempotencyKey: KEY» })',
      'api.paymentLinks.create({ description: text«, idempotencyKey: KEY» })',
    ],
    safe: ['api.payments.get(id)'],
  },
  'Mercado Pago': {
    setup: `import { MercadoPagoConfig, Order, Payment } from 'mercadopago'; const config = new MercadoPagoConfig({});`,
    keyed: [
      'new Payment(config).create({ body: { description: text }«, requestOptions: { idempotencyKey: KEY }» })',
      'new Order(config).refund({ id: text«, requestOptions: { idempotencyKey: KEY }» })',
    ],
    safe: ['new Payment(config).get({ id })'],
  },
  Braintree: {
    setup: `import braintree from 'braintree'; const api = new braintree.BraintreeGateway({});`,
    keyed: [
      'api.transaction.sale({ amount«, apiRequestKey: KEY» })',
      'api.transaction.refund(text«, { apiRequestKey: KEY }»)',
      'api.transaction.submitForPartialSettlement(text, amount«, { apiRequestKey: KEY }»)',
    ],
    safe: ['api.transaction.find(id)', 'api.clientToken.generate({ customerId: id })'],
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
  ethers: {
    setup: `import { Wallet } from 'ethers'; const wallet = new Wallet('key');`,
    keyed: ['wallet.sendTransaction({ to: text, value: amount«, nonce: KEY» })'],
    safe: ['wallet.provider.broadcastTransaction(text)'],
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
});
