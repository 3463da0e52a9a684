from Crypto.Cipher import Salsa20


def encrypt(key, nonce, message):
    return Salsa20.new(key=key, nonce=nonce).encrypt(message)
