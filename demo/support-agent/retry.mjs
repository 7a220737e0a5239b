export async function withRetry(action, attempts = 3) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await action();
    } catch (error) {
      if (error.name !== 'TimeoutError' || attempt === attempts) throw error;
    }
  }
}
