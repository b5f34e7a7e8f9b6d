import shop
from shop import to_cents

print(shop.checkout("TEA-1", 3), to_cents(2.5))
