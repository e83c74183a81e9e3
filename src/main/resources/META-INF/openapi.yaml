openapi: 3.1.0
info:
  title: Levee
  version: "1"
  description: |
    A shop's products, users, stock, reservations and deals. Once a write is acknowledged, no later read on
    any pod returns older data, unless its `Cache-Status` says that it is stale.

    Money is a whole number of minor units. An operation's security names the token groups that may call it;
    `admin` may call all. The owner is the token whose user claim is the user's id.

    A query parameter that an operation does not list gives 422, but for the cache buster `_`.
servers:
  - url: http://127.0.0.1:8080
tags:
  - name: Products
  - name: Users
  - name: Stock
  - name: Reservations
  - name: Deals
  - name: Transfers
  - name: Admin

paths:
  /v1/products:
    get:
      operationId: listProducts
      tags: [Products]
      summary: List products, or read many by id
      description: >-
        With `id`, the other parameters are ignored. Without it, the list is in the order of the ids.
      security: []
      parameters:
        - $ref: "#/components/parameters/Ids"
        - $ref: "#/components/parameters/Category"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/CacheControl"
      responses:
        "200":
          description: A page, or with `id` the products asked for.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Cache-Status: {$ref: "#/components/headers/Cache-Status"}
            Age: {$ref: "#/components/headers/Age"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ProductsAnswer"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/products/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getProduct
      tags: [Products]
      summary: Read a product
      security: []
      parameters:
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/CacheControl"
      responses:
        "200":
          description: The product.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Cache-Status: {$ref: "#/components/headers/Cache-Status"}
            Age: {$ref: "#/components/headers/Age"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Product"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: putProduct
      tags: [Products]
      summary: Create or replace a product
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ProductInput"}
      responses:
        "200":
          description: Replaced.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Product"}
        "201":
          description: Created.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Product"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/Timeout"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    patch:
      operationId: patchProduct
      tags: [Products]
      summary: Change some fields of a product
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/ProductPatch"}
      responses:
        "200":
          description: The product as changed.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Product"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/Timeout"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteProduct
      tags: [Products]
      summary: Delete a product
      description: >-
        Its stock, its candidacy and its place in running and later deals go with it. Refused with `stock-reserved`
        while units are held or confirmed.
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "204":
          description: Deleted.
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/users:
    get:
      operationId: listUsers
      tags: [Users]
      summary: List users, or find one by email
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/Email"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: A page, in the order of the ids.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UserPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/users/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getUser
      tags: [Users]
      summary: Read a user
      description: >-
        The owner may call this too.
      security: [{bearer: [checkout]}]
      parameters:
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/CacheControl"
      responses:
        "200":
          description: The user.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Cache-Status: {$ref: "#/components/headers/Cache-Status"}
            Age: {$ref: "#/components/headers/Age"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/User"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: putUser
      tags: [Users]
      summary: Create or replace a user
      description: >-
        The owner may call this too. An email address is unique whatever its case: `email-taken`.
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UserInput"}
      responses:
        "200":
          description: Replaced.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/User"}
        "201":
          description: Created.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/User"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/Timeout"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    patch:
      operationId: patchUser
      tags: [Users]
      summary: Change some fields of a user
      description: >-
        The owner may call this too.
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/UserPatch"}
      responses:
        "200":
          description: The user as changed.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/User"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/Timeout"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteUser
      tags: [Users]
      summary: Erase a user
      description: >-
        The owner may call this too. The id is also taken out of reservations.
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "204":
          description: Deleted.
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/inventory:
    get:
      operationId: getAvailabilities
      tags: [Stock]
      summary: Read what is available of many products
      security: []
      parameters:
        - $ref: "#/components/parameters/RequiredIds"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/CacheControl"
      responses:
        "200":
          description: In the order asked.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Cache-Status: {$ref: "#/components/headers/Cache-Status"}
            Age: {$ref: "#/components/headers/Age"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Availabilities"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/inventory/{productId}:
    parameters:
      - $ref: "#/components/parameters/ProductId"
    get:
      operationId: getAvailability
      tags: [Stock]
      summary: Read what is available of a product
      security: []
      parameters:
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/CacheControl"
      responses:
        "200":
          description: What can be reserved now.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Cache-Status: {$ref: "#/components/headers/Cache-Status"}
            Age: {$ref: "#/components/headers/Age"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Availability"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/inventory/{productId}/counts:
    parameters:
      - $ref: "#/components/parameters/ProductId"
    get:
      operationId: getCounts
      tags: [Stock]
      summary: Read a product's counts
      security: [{bearer: [checkout]}, {bearer: [warehouse]}]
      parameters:
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/CacheControl"
      responses:
        "200":
          description: The counts.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Cache-Status: {$ref: "#/components/headers/Cache-Status"}
            Age: {$ref: "#/components/headers/Age"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Counts"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: putCounts
      tags: [Stock]
      summary: Set what is on the shelf
      description: >-
        The count may be below what is reserved: the difference shows as `short`.
      security: [{bearer: [warehouse]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Count"}
      responses:
        "200":
          description: The new counts.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Counts"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/Timeout"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/inventory/{productId}/adjustments:
    parameters:
      - $ref: "#/components/parameters/ProductId"
    post:
      operationId: adjustStock
      tags: [Stock]
      summary: Add or remove units
      description: >-
        Refused with `negative-stock` if it would remove more than is on hand.
      security: [{bearer: [warehouse]}]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Adjustment"}
      responses:
        "200":
          description: The counts as they now stand.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Counts"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/Timeout"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/reservations:
    get:
      operationId: listReservations
      tags: [Reservations]
      summary: List a user's reservations
      description: >-
        The owner may call this too.
      security: [{bearer: [checkout]}]
      parameters:
        - $ref: "#/components/parameters/UserId"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: A page, oldest first.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReservationPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: reserve
      tags: [Reservations]
      summary: Hold a cart, all lines or none
      description: >-
        Refused with `out-of-stock`, `price-changed`, `deal-over`, `deal-sold-out` or `deal-limit`.
      security: [{bearer: [checkout]}]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Cart"}
      responses:
        "201":
          description: The reservation, or for a retry the same one as it now stands.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reservation"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/Timeout"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/reservations/{id}:
    parameters:
      - $ref: "#/components/parameters/ReservationId"
    get:
      operationId: getReservation
      tags: [Reservations]
      summary: Read a reservation
      description: >-
        The owner may call this too, and gets 403 for one that does not exist.
      security: [{bearer: [checkout]}]
      parameters:
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: The reservation.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reservation"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    patch:
      operationId: changeReservation
      tags: [Reservations]
      summary: Change the cart or the time of a hold
      description: >-
        `lines` is the whole new cart. Units that stay keep their price, and a refusal changes nothing.
      security: [{bearer: [checkout]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CartChange"}
      responses:
        "200":
          description: The reservation as it now stands.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reservation"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/Timeout"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/reservations/{id}/confirm:
    parameters:
      - $ref: "#/components/parameters/ReservationId"
    post:
      operationId: confirmReservation
      tags: [Reservations]
      summary: "Confirm a reservation, once it is paid"
      description: >-
        From `held`, or for seven days from `expired`, if its stock and deal quota can be taken again. Safe to
        repeat. It takes no
        body, or `{}`.
      security: [{bearer: [checkout]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: The reservation as it now stands.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reservation"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/reservations/{id}/cancel:
    parameters:
      - $ref: "#/components/parameters/ReservationId"
    post:
      operationId: cancelReservation
      tags: [Reservations]
      summary: Cancel a reservation
      description: >-
        From `held`, `confirmed` or `expired`. The units go back. Safe to repeat. It takes no body, or `{}`.
      security: [{bearer: [checkout]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: The reservation as it now stands.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reservation"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/reservations/{id}/fulfill:
    parameters:
      - $ref: "#/components/parameters/ReservationId"
    post:
      operationId: fulfillReservation
      tags: [Reservations]
      summary: Ship a reservation
      description: >-
        From `confirmed`. The units leave `onHand` and `reserved`. Safe to repeat. It takes no body, or `{}`.
      security: [{bearer: [checkout]}, {bearer: [warehouse]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: The reservation as it now stands.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reservation"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/deals:
    get:
      operationId: getDeals
      tags: [Deals]
      summary: Read a page of the running deals
      security: []
      parameters:
        - $ref: "#/components/parameters/Page"
        - $ref: "#/components/parameters/Size"
        - $ref: "#/components/parameters/IfNoneMatch"
        - $ref: "#/components/parameters/CacheControl"
      responses:
        "200":
          description: The page, which is empty past the end.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Cache-Status: {$ref: "#/components/headers/Cache-Status"}
            Age: {$ref: "#/components/headers/Age"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DealPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/deals/slots/{startsAt}:
    parameters:
      - $ref: "#/components/parameters/StartsAt"
    get:
      operationId: getSlot
      tags: [Deals]
      summary: Read a slot's line-up
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: The line-up, whether set or drawn.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Slot"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: putSlot
      tags: [Deals]
      summary: Set a slot's line-up
      description: >-
        A running slot keeps its sales.
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SlotInput"}
      responses:
        "200":
          description: Replaced.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Slot"}
        "201":
          description: Created.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Slot"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/Timeout"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteSlot
      tags: [Deals]
      summary: Delete a slot's line-up
      description: >-
        A running or coming slot is then drawn from the candidates.
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "204":
          description: Deleted.
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/deals/candidates:
    get:
      operationId: listCandidates
      tags: [Deals]
      summary: List the pool that slots are drawn from
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: A page, in the order of the ids.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/OfferPage"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/deals/candidates/{productId}:
    parameters:
      - $ref: "#/components/parameters/ProductId"
    get:
      operationId: getCandidate
      tags: [Deals]
      summary: Read a candidate
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: Its terms.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Offer"}
        "304": {$ref: "#/components/responses/NotModified"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: putCandidate
      tags: [Deals]
      summary: Add or replace a candidate
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/OfferInput"}
      responses:
        "200":
          description: Replaced.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Offer"}
        "201":
          description: Created.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
            Location: {$ref: "#/components/headers/Location"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Offer"}
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/Timeout"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteCandidate
      tags: [Deals]
      summary: Take a candidate out of the pool
      security: [{bearer: [admin]}]
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "204":
          description: Deleted.
        "400": {$ref: "#/components/responses/Malformed"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/import/products:
    post:
      operationId: importProducts
      tags: [Transfers]
      summary: Import products
      description: >-
        Any number of lines, each fitting the schema. A line replaces what has its id.
      security: [{bearer: [admin]}]
      requestBody:
        required: true
        content:
          application/x-ndjson:
            schema: {$ref: "#/components/schemas/ProductLine"}
      responses:
        "200":
          description: What was imported, and which lines were not.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ImportReport"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/Timeout"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/NothingImported"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/import/users:
    post:
      operationId: importUsers
      tags: [Transfers]
      summary: Import users
      description: >-
        Any number of lines, each fitting the schema. A line replaces what has its id.
      security: [{bearer: [admin]}]
      requestBody:
        required: true
        content:
          application/x-ndjson:
            schema: {$ref: "#/components/schemas/UserLine"}
      responses:
        "200":
          description: What was imported, and which lines were not.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ImportReport"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/Timeout"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/NothingImported"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/import/inventory:
    post:
      operationId: importInventory
      tags: [Transfers]
      summary: Import inventory
      description: >-
        Any number of lines, each fitting the schema. A line replaces what has its id.
      security: [{bearer: [warehouse]}]
      requestBody:
        required: true
        content:
          application/x-ndjson:
            schema: {$ref: "#/components/schemas/CountLine"}
      responses:
        "200":
          description: What was imported, and which lines were not.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ImportReport"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/Timeout"}
        "415": {$ref: "#/components/responses/UnsupportedMediaType"}
        "422": {$ref: "#/components/responses/NothingImported"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/export/products:
    get:
      operationId: exportProducts
      tags: [Transfers]
      summary: Export products
      security: [{bearer: [admin]}]
      responses:
        "200":
          description: Lines that each fit the schema, and import again unchanged.
          content:
            application/x-ndjson:
              schema: {$ref: "#/components/schemas/Product"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/export/users:
    get:
      operationId: exportUsers
      tags: [Transfers]
      summary: Export users
      security: [{bearer: [admin]}]
      responses:
        "200":
          description: Lines that each fit the schema, and import again unchanged.
          content:
            application/x-ndjson:
              schema: {$ref: "#/components/schemas/User"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/export/inventory:
    get:
      operationId: exportInventory
      tags: [Transfers]
      summary: Export inventory
      security: [{bearer: [admin]}]
      responses:
        "200":
          description: Lines that each fit the schema, and import again unchanged.
          content:
            application/x-ndjson:
              schema: {$ref: "#/components/schemas/CountLine"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/admin/status:
    get:
      operationId: getStatus
      tags: [Admin]
      summary: Read the state of the pod that answers
      security: [{bearer: [admin]}]
      responses:
        "200":
          description: Also while MySQL or Redis is down.
          headers:
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Status"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/admin/flush:
    post:
      operationId: flush
      tags: [Admin]
      summary: Make every pod drop what it has cached
      security: [{bearer: [admin]}]
      responses:
        "204":
          description: No pod will use an earlier copy again.
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "422": {$ref: "#/components/responses/Invalid"}
        "503": {$ref: "#/components/responses/Unavailable"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, bearerFormat: JWT}

  parameters:
    Id:
      name: id
      in: path
      required: true
      schema: {$ref: "#/components/schemas/Id"}
    ProductId:
      name: productId
      in: path
      required: true
      schema: {$ref: "#/components/schemas/Id"}
    ReservationId:
      name: id
      in: path
      required: true
      schema: {type: string, format: uuid}
    StartsAt:
      name: startsAt
      in: path
      required: true
      description: The start of a slot. Slots are counted from the Unix epoch.
      schema: {$ref: "#/components/schemas/Time"}
    Ids:
      name: id
      in: query
      schema: {type: array, minItems: 1, maxItems: 200, items: {$ref: "#/components/schemas/Id"}}
    RequiredIds:
      name: id
      in: query
      required: true
      schema: {type: array, minItems: 1, maxItems: 200, items: {$ref: "#/components/schemas/Id"}}
    Category:
      name: category
      in: query
      schema: {type: string, minLength: 1, maxLength: 64}
    Email:
      name: email
      in: query
      description: Matched whatever its case.
      schema: {type: string}
    UserId:
      name: userId
      in: query
      required: true
      schema: {$ref: "#/components/schemas/Id"}
    Limit:
      name: limit
      in: query
      description: A page also ends once it passes 1 MB.
      schema: {type: integer, minimum: 1, maximum: 500, default: 50}
    After:
      name: after
      in: query
      description: The `next` of the page before.
      schema: {type: string}
    Page:
      name: page
      in: query
      schema: {type: integer, minimum: 1, default: 1}
    Size:
      name: size
      in: query
      schema: {type: integer, minimum: 1, maximum: 200, default: 20}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      required: true
      description: For 24 hours, the same key and request take effect once.
      schema: {type: string, minLength: 1, maxLength: 255}
    IfMatch:
      name: If-Match
      in: header
      description: Write only if the document has this ETag, in its strong or its weak form.
      schema: {type: string}
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: On a read, the ETag that the client holds. On a write, `*` to create only.
      schema: {type: string}
    CacheControl:
      name: Cache-Control
      in: header
      description: "`stale-if-error=N` takes a stale copy only up to N seconds old, and 0 takes none."
      schema: {type: string}

  headers:
    ETag:
      required: true
      schema: {type: string}
    Location:
      required: true
      schema: {type: string}
    Cache-Status:
      description: Where the answer came from (RFC 9211).
      required: true
      schema:
        type: string
        enum:
          - levee; hit; detail=local
          - levee; hit; detail=filter
          - levee; hit; detail=redis
          - levee; fwd=miss
          - levee; fwd=stale; detail=stale
    Age:
      description: On a stale copy, the seconds since it was last known to be right.
      schema: {type: string, pattern: "^[0-9]+$"}
    Retry-After:
      required: true
      schema: {type: string, pattern: "^[0-9]+$"}

  responses:
    NotModified:
      description: The client's copy is current.
      headers:
        ETag: {$ref: "#/components/headers/ETag"}
    Malformed:
      description: The request cannot be parsed, or lacks its Idempotency-Key.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Unauthenticated:
      description: No token, or one that is not valid.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Forbidden:
      description: The token does not allow this.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    NotFound:
      description: There is no such thing.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Timeout:
      description: The body did not arrive in time.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Conflict:
      description: The present state forbids this. `code` says why.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    PreconditionFailed:
      description: If-Match or If-None-Match does not hold.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    TooLarge:
      description: The body is larger than 1 MB.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    UnsupportedMediaType:
      description: The body is compressed, or its type is not JSON.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Invalid:
      description: A value is not valid, or a field or parameter is unknown. `field` names it.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    NothingImported:
      description: Every line was rejected, and the problem holds the report. Or a parameter is unknown.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Unavailable:
      description: Overload or an outage. A write may have happened, and is safe to send again.
      headers:
        Retry-After: {$ref: "#/components/headers/Retry-After"}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}

  schemas:
    Id:
      description: Case-sensitive. No control character, no `/`, no space at either end, and not `.` or `..`.
      type: string
      minLength: 1
      maxLength: 64
      examples: [p1]
    Money:
      description: In minor units of the currency.
      type: integer
      minimum: 0
      maximum: 9007199254740991
      examples: [295]
    Units: {type: integer, minimum: 0, maximum: 9007199254740991}
    Currency: {description: An ISO 4217 code., type: string, pattern: "^[A-Z]{3}$", examples: [EUR]}
    DealCurrency:
      description: An ISO 4217 code. It is the product's if left out, and any other gives 422.
      type: string
      pattern: "^[A-Z]{3}$"
      examples: [EUR]
    Time: {type: string, format: date-time}
    Name: {type: string, minLength: 1, maxLength: 255}
    Email: {type: string, maxLength: 254, examples: [someone@example.com]}
    HoldSeconds: {description: Counted from this request., type: integer, minimum: 1, maximum: 604800}
    Cursor: {description: The next page's `after`. Null on the last page., type: [string, "null"]}
    Available: {description: Null if the product is not tracked., type: [integer, "null"], minimum: 0}
    Breaker: {type: string, enum: [closed, open, half-open]}
    Product:
      type: object
      additionalProperties: false
      required: [id, name, price, currency]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {$ref: "#/components/schemas/Name"}
        description: {type: string, description: "At most 65,535 bytes."}
        category: {type: string, minLength: 1, maxLength: 64}
        price: {$ref: "#/components/schemas/Money"}
        currency: {$ref: "#/components/schemas/Currency"}
        attributes: {type: object, description: "Any object of at most 65,535 bytes."}
    ProductInput:
      description: An id in the body must be the one in the path.
      type: object
      additionalProperties: false
      required: [name, price, currency]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {$ref: "#/components/schemas/Name"}
        description: {type: [string, "null"], description: "At most 65,535 bytes."}
        category: {type: [string, "null"], minLength: 1, maxLength: 64}
        price: {$ref: "#/components/schemas/Money"}
        currency: {$ref: "#/components/schemas/Currency"}
        attributes: {type: [object, "null"], description: "Any object of at most 65,535 bytes."}
      examples:
        - {name: Teapot, category: kitchen, price: 1999, currency: EUR}
    ProductLine:
      allOf:
        - $ref: "#/components/schemas/ProductInput"
        - required: [id]
    ProductPatch:
      description: A JSON Merge Patch. Null removes a field.
      type: object
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {$ref: "#/components/schemas/Name"}
        description: {type: [string, "null"], description: "At most 65,535 bytes."}
        category: {type: [string, "null"], minLength: 1, maxLength: 64}
        price: {$ref: "#/components/schemas/Money"}
        currency: {$ref: "#/components/schemas/Currency"}
        attributes: {type: [object, "null"], description: "Any object of at most 65,535 bytes."}
      examples:
        - {price: 1499}
    ProductPage:
      type: object
      additionalProperties: false
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Product"}}
        next: {$ref: "#/components/schemas/Cursor"}
    ProductBatch:
      type: object
      additionalProperties: false
      required: [items, missing]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Product"}}
        missing: {type: array, items: {$ref: "#/components/schemas/Id"}}
    ProductsAnswer:
      oneOf:
        - $ref: "#/components/schemas/ProductPage"
        - $ref: "#/components/schemas/ProductBatch"
    User:
      type: object
      additionalProperties: false
      required: [id, name, email]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {$ref: "#/components/schemas/Name"}
        email: {$ref: "#/components/schemas/Email"}
        attributes: {type: object, description: "Any object of at most 65,535 bytes."}
    UserInput:
      description: An id in the body must be the one in the path.
      type: object
      additionalProperties: false
      required: [name, email]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {$ref: "#/components/schemas/Name"}
        email: {$ref: "#/components/schemas/Email"}
        attributes: {type: [object, "null"], description: "Any object of at most 65,535 bytes."}
      examples:
        - {name: Customer 1, email: u1@example.com}
    UserLine:
      allOf:
        - $ref: "#/components/schemas/UserInput"
        - required: [id]
    UserPatch:
      description: A JSON Merge Patch. Null removes a field.
      type: object
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {$ref: "#/components/schemas/Name"}
        email: {$ref: "#/components/schemas/Email"}
        attributes: {type: [object, "null"], description: "Any object of at most 65,535 bytes."}
      examples:
        - {attributes: {newsletter: true}}
    UserPage:
      type: object
      additionalProperties: false
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/User"}}
        next: {$ref: "#/components/schemas/Cursor"}
    Availability:
      type: object
      additionalProperties: false
      required: [productId, available]
      properties:
        productId: {$ref: "#/components/schemas/Id"}
        available: {$ref: "#/components/schemas/Available"}
    Availabilities:
      type: object
      additionalProperties: false
      required: [items, missing]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Availability"}}
        missing: {type: array, items: {$ref: "#/components/schemas/Id"}}
    Counts:
      type: object
      additionalProperties: false
      required: [productId, tracked, onHand, reserved, available, short]
      properties:
        productId: {$ref: "#/components/schemas/Id"}
        tracked: {type: boolean}
        onHand: {$ref: "#/components/schemas/Units"}
        reserved: {$ref: "#/components/schemas/Units"}
        available: {$ref: "#/components/schemas/Available"}
        short: {type: integer, minimum: 0, description: Units that are reserved or were shipped beyond what had been counted in.}
    Count:
      type: object
      additionalProperties: false
      anyOf: [{required: [onHand]}, {required: [tracked]}]
      properties:
        productId: {$ref: "#/components/schemas/Id"}
        onHand: {$ref: "#/components/schemas/Units"}
        tracked: {type: boolean, default: true, description: An untracked product is always granted.}
      examples:
        - {onHand: 100}
    CountLine:
      allOf:
        - $ref: "#/components/schemas/Count"
        - required: [productId]
    Adjustment:
      type: object
      additionalProperties: false
      required: [delta]
      properties:
        delta: {type: integer}
        reason: {type: string, minLength: 1, maxLength: 255}
      examples:
        - {delta: 24, reason: delivery}
    CartLine:
      type: object
      additionalProperties: false
      required: [productId, quantity]
      properties:
        productId: {$ref: "#/components/schemas/Id"}
        quantity: {type: integer, minimum: 1, maximum: 1000000000}
        expectedPrice: {$ref: "#/components/schemas/Money"}
        deal: {type: boolean, default: false, description: Asks for the running deal's price.}
    CartLines:
      description: Repeats are added up.
      type: array
      minItems: 1
      maxItems: 2000
      items: {$ref: "#/components/schemas/CartLine"}
    Cart:
      description: The hold lasts 1,800 seconds unless `holdSeconds` is given. A guest has no `userId`.
      type: object
      additionalProperties: false
      required: [lines]
      properties:
        userId: {$ref: "#/components/schemas/Id"}
        lines: {$ref: "#/components/schemas/CartLines"}
        holdSeconds: {$ref: "#/components/schemas/HoldSeconds"}
      examples:
        - {userId: u1, lines: [{productId: p1, quantity: 2}]}
    CartChange:
      type: object
      additionalProperties: false
      properties:
        lines: {$ref: "#/components/schemas/CartLines"}
        holdSeconds: {$ref: "#/components/schemas/HoldSeconds"}
      examples:
        - {holdSeconds: 600}
    ReservedLine:
      type: object
      additionalProperties: false
      required: [productId, quantity, unitPrice, currency, deal]
      properties:
        productId: {$ref: "#/components/schemas/Id"}
        quantity: {$ref: "#/components/schemas/Units"}
        unitPrice: {$ref: "#/components/schemas/Money"}
        currency: {$ref: "#/components/schemas/Currency"}
        deal: {type: boolean}
    Reservation:
      type: object
      additionalProperties: false
      required: [id, status, expiresAt, lines]
      properties:
        id: {type: string, format: uuid}
        status: {type: string, enum: [held, confirmed, fulfilled, cancelled, expired]}
        userId: {$ref: "#/components/schemas/Id"}
        expiresAt: {$ref: "#/components/schemas/Time"}
        lines: {type: array, items: {$ref: "#/components/schemas/ReservedLine"}}
    ReservationPage:
      type: object
      additionalProperties: false
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Reservation"}}
        next: {$ref: "#/components/schemas/Cursor"}
    Offer:
      description: Both limits count for one slot.
      type: object
      additionalProperties: false
      required: [productId, price]
      properties:
        productId: {$ref: "#/components/schemas/Id"}
        price: {$ref: "#/components/schemas/Money"}
        currency: {$ref: "#/components/schemas/DealCurrency"}
        quantity: {$ref: "#/components/schemas/Units"}
        perUserLimit: {type: integer, minimum: 1}
    OfferInput:
      description: An id in the body must be the one in the path.
      type: object
      additionalProperties: false
      required: [price]
      properties:
        productId: {$ref: "#/components/schemas/Id"}
        price: {$ref: "#/components/schemas/Money"}
        currency: {$ref: "#/components/schemas/DealCurrency"}
        quantity: {$ref: "#/components/schemas/Units"}
        perUserLimit: {type: integer, minimum: 1}
      examples:
        - {price: 999, quantity: 40, perUserLimit: 2}
    OfferPage:
      type: object
      additionalProperties: false
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Offer"}}
        next: {$ref: "#/components/schemas/Cursor"}
    Slot:
      type: object
      additionalProperties: false
      required: [startsAt, endsAt, items]
      properties:
        startsAt: {$ref: "#/components/schemas/Time"}
        endsAt: {$ref: "#/components/schemas/Time"}
        items: {type: array, items: {$ref: "#/components/schemas/Offer"}}
    SlotInput:
      description: The times are ignored, so that a slot that was read can be sent back.
      type: object
      additionalProperties: false
      required: [items]
      properties:
        startsAt: {$ref: "#/components/schemas/Time"}
        endsAt: {$ref: "#/components/schemas/Time"}
        items: {type: array, maxItems: 20000, items: {$ref: "#/components/schemas/Offer"}}
      examples:
        - {items: [{productId: p1, price: 999, quantity: 40}]}
    Deal:
      type: object
      additionalProperties: false
      required: [product, price, remaining]
      properties:
        product: {$ref: "#/components/schemas/Product"}
        price: {$ref: "#/components/schemas/Money"}
        remaining: {type: [integer, "null"], minimum: 0, description: Null if neither quota nor stock limits it.}
        perUserLimit: {type: integer, minimum: 1}
    DealPage:
      type: object
      additionalProperties: false
      required: [startsAt, endsAt, total, items]
      properties:
        startsAt: {$ref: "#/components/schemas/Time"}
        endsAt: {$ref: "#/components/schemas/Time"}
        total: {$ref: "#/components/schemas/Units"}
        items: {type: array, items: {$ref: "#/components/schemas/Deal"}}
    ImportError:
      type: object
      additionalProperties: false
      required: [line, detail]
      properties:
        line: {type: integer, minimum: 1}
        detail: {type: string}
    ImportReport:
      type: object
      additionalProperties: false
      required: [imported, rejected, errors]
      properties:
        imported: {$ref: "#/components/schemas/Units"}
        rejected: {$ref: "#/components/schemas/Units"}
        errors: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/ImportError"}}
    Member:
      type: object
      additionalProperties: false
      required: [id, marked]
      properties:
        id: {type: integer}
        marked: {type: boolean, description: The pod has been silent and is about to be dropped.}
    Filter:
      type: object
      additionalProperties: false
      required: [state, ids, capacity]
      properties:
        state: {type: string, enum: [ready, building]}
        ids: {$ref: "#/components/schemas/Units"}
        capacity: {$ref: "#/components/schemas/Units"}
    Status:
      type: object
      additionalProperties: false
      required: [member, epoch, members, lease, log, redis, breakers, filters, audit, overdueHolds]
      properties:
        member: {type: integer}
        epoch: {type: string}
        members: {type: array, items: {$ref: "#/components/schemas/Member"}}
        lease:
          type: object
          additionalProperties: false
          required: [held]
          properties:
            held: {type: boolean}
            problem: {type: string}
        log:
          type: object
          additionalProperties: false
          required: [applied, head, lag]
          properties:
            applied: {$ref: "#/components/schemas/Units"}
            head: {$ref: "#/components/schemas/Units"}
            lag: {$ref: "#/components/schemas/Units"}
        redis:
          type: object
          additionalProperties: false
          required: [up, errors]
          properties:
            up: {type: boolean}
            errors: {$ref: "#/components/schemas/Units"}
            problem: {type: string}
        jwks:
          type: object
          additionalProperties: false
          properties:
            problem: {type: string}
        breakers:
          type: object
          additionalProperties: false
          required: [loads, lists, queries]
          properties:
            loads: {$ref: "#/components/schemas/Breaker"}
            lists: {$ref: "#/components/schemas/Breaker"}
            queries: {$ref: "#/components/schemas/Breaker"}
        filters:
          type: object
          additionalProperties: false
          required: [product, user]
          properties:
            product: {$ref: "#/components/schemas/Filter"}
            user: {$ref: "#/components/schemas/Filter"}
        audit:
          type: object
          additionalProperties: false
          required: [checked, mismatches]
          properties:
            checked: {$ref: "#/components/schemas/Units"}
            mismatches: {$ref: "#/components/schemas/Units"}
        overdueHolds: {type: [integer, "null"], description: Null while MySQL does not answer.}
    Code:
      type: string
      enum:
        - malformed
        - idempotency-key-required
        - unauthenticated
        - forbidden
        - not-found
        - method-not-allowed
        - timeout
        - email-taken
        - stock-reserved
        - negative-stock
        - wrong-status
        - out-of-stock
        - price-changed
        - deal-over
        - deal-sold-out
        - deal-limit
        - precondition-failed
        - too-large
        - unsupported-media-type
        - invalid
        - unknown-product
        - idempotency-key-reused
        - internal
        - unavailable
    Shortage:
      type: object
      additionalProperties: false
      required: [productId, requested, available]
      properties:
        productId: {$ref: "#/components/schemas/Id"}
        requested: {$ref: "#/components/schemas/Units"}
        available: {$ref: "#/components/schemas/Units"}
    Problem:
      description: >-
        RFC 9457. `unitPrice` comes with `price-changed`, `lines` with `out-of-stock`, and `imported`, `rejected` and
        `errors` with an import whose every line was rejected.
      type: object
      additionalProperties: false
      required: [type, title, status, code, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code: {$ref: "#/components/schemas/Code"}
        detail: {type: string}
        field: {type: string}
        productId: {$ref: "#/components/schemas/Id"}
        unitPrice: {$ref: "#/components/schemas/Money"}
        lines: {type: array, items: {$ref: "#/components/schemas/Shortage"}}
        imported: {$ref: "#/components/schemas/Units"}
        rejected: {$ref: "#/components/schemas/Units"}
        errors: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/ImportError"}}
