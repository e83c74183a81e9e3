-- The triggers log every change that a cached answer could show, and nothing for a row that stays as
-- it was. Text is compared as bytes, since a column's collation may ignore what a reader sees.
--
-- They also refuse other writers what the API refuses. A CHECK could not be added to a table
-- that holds a bad value; here only a new value is checked. In Levee's own transactions, where
-- @levee_own is set, the API has checked all but an id's invisible ends, which a stored id may have.
--
-- A changed trigger gets the next version. A pod drops the earlier ones, and accepts a later one.

-- A category's key changes when a product enters or leaves it. '/' stands for no category.
CREATE TRIGGER IF NOT EXISTS levee_product_inserted_v2 AFTER INSERT ON products FOR EACH ROW
BEGIN
  IF @levee_own IS NULL THEN
    CALL levee_check_id_v1(NEW.id);
    CALL levee_check_money_v1(NEW.price, NEW.currency);
    IF NEW.attributes IS NOT NULL THEN CALL levee_check_attributes_v1(NEW.attributes); END IF;
  ELSEIF LENGTH(NEW.id) <> CHAR_LENGTH(NEW.id) THEN
    CALL levee_check_id_v1(NEW.id);
  END IF;
  CALL levee_capture_v2('product', NEW.id, TRUE);
  CALL levee_capture_v2('category', COALESCE(NULLIF(NEW.category, ''), '/'), TRUE);
END//

CREATE TRIGGER IF NOT EXISTS levee_product_deleted_v2 AFTER DELETE ON products FOR EACH ROW
BEGIN
  CALL levee_capture_v2('product', OLD.id, FALSE);
  CALL levee_capture_v2('category', COALESCE(NULLIF(OLD.category, ''), '/'), TRUE);
END//

CREATE TRIGGER IF NOT EXISTS levee_product_updated_v2 AFTER UPDATE ON products FOR EACH ROW
IF NEW.price <> OLD.price OR NEW.id <> OLD.id OR CAST(NEW.name AS BINARY) <> CAST(OLD.name AS BINARY)
    OR CAST(NEW.currency AS BINARY) <> CAST(OLD.currency AS BINARY)
    OR NOT (CAST(NEW.category AS BINARY) <=> CAST(OLD.category AS BINARY)
        AND CAST(NEW.description AS BINARY) <=> CAST(OLD.description AS BINARY)
        AND CAST(NEW.attributes AS BINARY) <=> CAST(OLD.attributes AS BINARY)) THEN
  IF @levee_own IS NULL THEN
    IF NEW.id <> OLD.id THEN CALL levee_check_id_v1(NEW.id); END IF;
    IF CAST(NEW.currency AS BINARY) <> CAST(OLD.currency AS BINARY) OR NEW.price > GREATEST(OLD.price, 9007199254740991) THEN
      CALL levee_check_money_v1(NEW.price, NULLIF(NEW.currency, OLD.currency));
    END IF;
    IF NEW.attributes IS NOT NULL AND NOT CAST(NEW.attributes AS BINARY) <=> CAST(OLD.attributes AS BINARY) THEN
      CALL levee_check_attributes_v1(NEW.attributes);
    END IF;
  END IF;
  CALL levee_capture_v2('product', NEW.id, NEW.id <> OLD.id);
  IF NEW.id <> OLD.id OR NOT CAST(NEW.category AS BINARY) <=> CAST(OLD.category AS BINARY) THEN
    IF NEW.id <> OLD.id THEN CALL levee_capture_v2('product', OLD.id, FALSE); END IF;
    CALL levee_capture_v2('category', COALESCE(NULLIF(NEW.category, ''), '/'), TRUE);
    CALL levee_capture_v2('category', COALESCE(NULLIF(OLD.category, ''), '/'), TRUE);
  END IF;
END IF//

CREATE TRIGGER IF NOT EXISTS levee_user_inserted_v2 AFTER INSERT ON users FOR EACH ROW
BEGIN
  IF @levee_own IS NULL OR LENGTH(NEW.id) <> CHAR_LENGTH(NEW.id) THEN CALL levee_check_id_v1(NEW.id); END IF;
  IF @levee_own IS NULL AND NEW.attributes IS NOT NULL THEN CALL levee_check_attributes_v1(NEW.attributes); END IF;
  CALL levee_capture_v2('user', NEW.id, TRUE);
END//

CREATE TRIGGER IF NOT EXISTS levee_user_deleted_v2 AFTER DELETE ON users FOR EACH ROW
  CALL levee_capture_v2('user', OLD.id, FALSE)//

CREATE TRIGGER IF NOT EXISTS levee_user_updated_v2 AFTER UPDATE ON users FOR EACH ROW
IF NEW.id <> OLD.id OR CAST(NEW.name AS BINARY) <> CAST(OLD.name AS BINARY)
    OR CAST(NEW.email AS BINARY) <> CAST(OLD.email AS BINARY)
    OR NOT CAST(NEW.attributes AS BINARY) <=> CAST(OLD.attributes AS BINARY) THEN
  IF @levee_own IS NULL AND NEW.attributes IS NOT NULL AND NOT CAST(NEW.attributes AS BINARY) <=> CAST(OLD.attributes AS BINARY) THEN
    CALL levee_check_attributes_v1(NEW.attributes);
  END IF;
  CALL levee_capture_v2('user', NEW.id, NEW.id <> OLD.id);
  IF NEW.id <> OLD.id THEN
    CALL levee_check_id_v1(NEW.id);
    CALL levee_capture_v2('user', OLD.id, FALSE);
  END IF;
END IF//

CREATE TRIGGER IF NOT EXISTS levee_stock_inserted_v2 AFTER INSERT ON inventory FOR EACH ROW
BEGIN
  IF @levee_own IS NULL AND NEW.on_hand NOT BETWEEN 0 AND 9007199254740991 THEN
    SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 3819, MESSAGE_TEXT = 'on_hand must be from 0 to 9007199254740991';
  END IF;
  CALL levee_capture_v2('stock', NEW.product_id, TRUE);
END//

CREATE TRIGGER IF NOT EXISTS levee_stock_deleted_v2 AFTER DELETE ON inventory FOR EACH ROW
  CALL levee_capture_v2('stock', OLD.product_id, TRUE)//

-- Reservations name their products, so units that moved to another id would be for sale again.
CREATE TRIGGER IF NOT EXISTS levee_stock_updated_v2 AFTER UPDATE ON inventory FOR EACH ROW
IF NEW.on_hand <> OLD.on_hand OR NEW.tracked <> OLD.tracked OR NEW.product_id <> OLD.product_id THEN
  IF @levee_own IS NULL AND NEW.on_hand NOT BETWEEN LEAST(OLD.on_hand, 0) AND GREATEST(OLD.on_hand, 9007199254740991) THEN
    SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 3819, MESSAGE_TEXT = 'on_hand must be from 0 to 9007199254740991';
  END IF;
  CALL levee_capture_v2('stock', NEW.product_id, TRUE);
  IF NEW.product_id <> OLD.product_id THEN
    IF EXISTS (SELECT 1 FROM reserved_units WHERE product_id = OLD.product_id AND units > 0 FOR SHARE) THEN
      SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 3819, MESSAGE_TEXT = 'product_id must stay while units are reserved';
    END IF;
    CALL levee_capture_v2('stock', OLD.product_id, TRUE);
  END IF;
END IF//

CREATE TRIGGER IF NOT EXISTS levee_reserved_inserted_v1 AFTER INSERT ON reserved_units FOR EACH ROW
  CALL levee_capture_v2('stock', NEW.product_id, TRUE)//

CREATE TRIGGER IF NOT EXISTS levee_reserved_deleted_v1 AFTER DELETE ON reserved_units FOR EACH ROW
  CALL levee_capture_v2('stock', OLD.product_id, TRUE)//

CREATE TRIGGER IF NOT EXISTS levee_reserved_updated_v1 AFTER UPDATE ON reserved_units FOR EACH ROW
BEGIN
  CALL levee_capture_v2('stock', NEW.product_id, TRUE);
  IF NEW.product_id <> OLD.product_id THEN CALL levee_capture_v2('stock', OLD.product_id, TRUE); END IF;
END//

CREATE TRIGGER IF NOT EXISTS levee_slot_inserted_v2 AFTER INSERT ON deal_slots FOR EACH ROW
  CALL levee_capture_v2('slot', NEW.starts_at, TRUE)//

CREATE TRIGGER IF NOT EXISTS levee_slot_deleted_v2 AFTER DELETE ON deal_slots FOR EACH ROW
  CALL levee_capture_v2('slot', OLD.starts_at, TRUE)//

CREATE TRIGGER IF NOT EXISTS levee_slot_updated_v2 AFTER UPDATE ON deal_slots FOR EACH ROW
BEGIN
  CALL levee_capture_v2('slot', NEW.starts_at, TRUE);
  IF NEW.starts_at <> OLD.starts_at THEN CALL levee_capture_v2('slot', OLD.starts_at, TRUE); END IF;
END//

CREATE TRIGGER IF NOT EXISTS levee_item_inserting_v1 BEFORE INSERT ON deal_items FOR EACH ROW
IF @levee_own IS NULL THEN
  IF NEW.currency IS NULL THEN SET NEW.currency = (SELECT currency FROM products WHERE id = NEW.product_id); END IF;
  CALL levee_check_offer_v1(NEW.price, NEW.currency, NEW.quantity, NEW.per_user_limit);
END IF//

CREATE TRIGGER IF NOT EXISTS levee_item_inserted_v1 AFTER INSERT ON deal_items FOR EACH ROW
  CALL levee_capture_slot_v1(NEW.starts_at)//

CREATE TRIGGER IF NOT EXISTS levee_item_deleted_v1 AFTER DELETE ON deal_items FOR EACH ROW
  CALL levee_capture_slot_v1(OLD.starts_at)//

CREATE TRIGGER IF NOT EXISTS levee_item_updated_v1 AFTER UPDATE ON deal_items FOR EACH ROW
BEGIN
  IF @levee_own IS NULL THEN CALL levee_check_offer_v1(NEW.price, NEW.currency, NEW.quantity, NEW.per_user_limit); END IF;
  CALL levee_capture_slot_v1(NEW.starts_at);
  IF NEW.starts_at <> OLD.starts_at THEN CALL levee_capture_slot_v1(OLD.starts_at); END IF;
END//

CREATE TRIGGER IF NOT EXISTS levee_candidate_inserting_v1 BEFORE INSERT ON deal_candidates FOR EACH ROW
IF @levee_own IS NULL THEN
  IF NEW.currency IS NULL THEN SET NEW.currency = (SELECT currency FROM products WHERE id = NEW.product_id); END IF;
  CALL levee_check_offer_v1(NEW.price, NEW.currency, NEW.quantity, NEW.per_user_limit);
END IF//

CREATE TRIGGER IF NOT EXISTS levee_candidate_updated_v1 AFTER UPDATE ON deal_candidates FOR EACH ROW
IF @levee_own IS NULL THEN
  CALL levee_check_offer_v1(NEW.price, NEW.currency, NEW.quantity, NEW.per_user_limit);
END IF//

CREATE TRIGGER IF NOT EXISTS levee_sale_inserted_v2 AFTER INSERT ON deal_sales FOR EACH ROW
  CALL levee_capture_v2('sale', NEW.product_id, TRUE)//

CREATE TRIGGER IF NOT EXISTS levee_sale_deleted_v1 AFTER DELETE ON deal_sales FOR EACH ROW
  CALL levee_capture_v2('sale', OLD.product_id, TRUE)//

CREATE TRIGGER IF NOT EXISTS levee_sale_updated_v2 AFTER UPDATE ON deal_sales FOR EACH ROW
BEGIN
  CALL levee_capture_v2('sale', NEW.product_id, TRUE);
  IF NEW.product_id <> OLD.product_id THEN CALL levee_capture_v2('sale', OLD.product_id, TRUE); END IF;
END//
