export function addTo<K, T>(groups: Map<K, T[]>, key: K, item: T): void {
  (groups.get(key) ?? groups.set(key, []).get(key)!).push(item);
}
