#include "ecrypt-portable.h" /* which holds all that ciphers want from this header */
