#include <cryptopp/algparam.h>
#include <cryptopp/argnames.h>
#include <cryptopp/chacha.h>
#include <cryptopp/hc256.h>
#include <cryptopp/rabbit.h>
#include <cryptopp/salsa.h>
#include <cryptopp/sosemanuk.h>

#include <memory>
#include <string>

#include "loop.h"

using namespace CryptoPP;

struct context {
    std::unique_ptr<SymmetricCipher> cipher;
    int rounds;
    const uint8_t *new_key;
    size_t key_size;
};

static context *new_context(const void *cipher) {
    std::string name = static_cast<const char *>(cipher);
    context *c = new context();
    if (name.rfind("Salsa20/", 0) == 0)
        c->cipher.reset(new Salsa20::Encryption), c->rounds = std::stoi(name.substr(8));
    else if (name.rfind("ChaCha", 0) == 0)
        c->cipher.reset(new ChaCha::Encryption), c->rounds = std::stoi(name.substr(6));
    else if (name == "HC-256")
        c->cipher.reset(new HC256::Encryption);
    else if (name == "Rabbit")
        c->cipher.reset(new RabbitWithIV::Encryption);
    else if (name == "Sosemanuk")
        c->cipher.reset(new Sosemanuk::Encryption);
    return c->cipher ? c : (delete c, nullptr);
}

static void free_context(context *c) { delete c; }

/* Held back, because Crypto++ takes a key only together with a nonce. */
static void set_key(context *c, const uint8_t *key, size_t size) {
    c->new_key = key, c->key_size = size;
}

static void set_nonce(context *c, const uint8_t *nonce) {
    if (c->new_key == nullptr)
        return c->cipher->Resynchronize(nonce);
    ConstByteArrayParameter iv(nonce, c->cipher->IVSize());
    c->cipher->SetKey(c->new_key, c->key_size,
                      MakeParameters(Name::IV(), iv)(Name::Rounds(), c->rounds, false));
    c->new_key = nullptr;
}

static void encrypt_bytes(context *c, const uint8_t *in, uint8_t *out, size_t length) {
    c->cipher->ProcessData(out, in, length);
}
