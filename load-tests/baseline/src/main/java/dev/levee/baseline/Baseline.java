package dev.levee.baseline;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpMethod;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.web.SecurityFilterChain;

/** A shop service as it is usually built: Spring MVC on virtual threads, JDBC and a Redis cache. */
@SpringBootApplication
public class Baseline {
  public static void main(String[] args) {
    SpringApplication.run(Baseline.class, args);
  }

  /** Every read is public, so reads skip the security filters altogether. */
  @Bean
  SecurityFilterChain writesNeedAToken(HttpSecurity http) {
    return http.securityMatcher(request -> !HttpMethod.GET.matches(request.getMethod()))
        .authorizeHttpRequests(
            rules ->
                rules
                    .requestMatchers("/v1/reservations")
                    .hasAnyRole("checkout", "admin")
                    .anyRequest()
                    .hasRole("admin"))
        .oauth2ResourceServer(server -> server.jwt(Customizer.withDefaults()))
        .sessionManagement(
            session -> session.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
        .csrf(AbstractHttpConfigurer::disable)
        .build();
  }
}
