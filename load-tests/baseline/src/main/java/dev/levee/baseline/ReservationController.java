package dev.levee.baseline;

import jakarta.validation.Valid;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ReservationController {
  private final Checkout checkout;

  ReservationController(Checkout checkout) {
    this.checkout = checkout;
  }

  @PostMapping("/v1/reservations")
  @ResponseStatus(HttpStatus.CREATED)
  Reservation reserve(@RequestHeader("Idempotency-Key") String key, @Valid @RequestBody Cart cart) {
    return checkout.reserve(key, cart);
  }
}
